import * as fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { matchingFromRoot } from "../../../core/platform/diffs/globs.ts";

const joined = (parts, by, maxLength) =>
  fc.array(parts, { minLength: 1, maxLength }).map((list) => list.join(by));

test("a glob matches what picomatch matches, and whatever is below that", async () => {
  const name = joined(fc.constantFrom("a", "b", "*a", "b*b", "?", "[ab]", "{a,ab}", ".c"), "", 3);
  const globs = joined(fc.oneof(name, fc.constantFrom("**", "*")), "/", 4);
  const paths = joined(joined(fc.constantFrom("a", "b", ".c"), "", 3), "/", 4);
  const agrees = fc.property(globs, paths, (glob, path) => {
    fc.pre(!glob.endsWith("**"));
    const names = path.split("/");
    const above = names.map((_, depth) => names.slice(0, depth + 1).join("/"));
    const reference = picomatch(glob, { dot: true });
    expect(matchingFromRoot([glob])(path)).toBe(above.some((each) => reference(each)));
  });
  await fc.assert(agrees, { numRuns: 500 });
});

test.each([
  ["**", "a/.b", true],
  ["docs/**", "docs/a/b.md", true],
  ["c++/*.h", "c++/a.h", true],
  ["a\\*b", "a*b", true],
  ["a\\*b", "axb", false],
  ["{src,lib/core}/*.ts", "lib/core/a.ts", true],
  ["[z-a]", "b", false],
])("the glob %s on %s is %s", (glob, path, matches) => {
  expect(matchingFromRoot([glob])(path)).toBe(matches);
});
