import * as fc from "fast-check";
import { expect, test } from "vitest";
import { defaultEnvelope } from "../../../core/ledger/requirements/envelope.ts";
import { locksOf, pathsOutside, scopeKey } from "../../../core/ledger/requirements/scope.ts";

const key = fc
  .array(fc.constantFrom("a", "ab", "b"), { minLength: 1, maxLength: 3 })
  .map((parts) => parts.join("/"));
const keys = fc.array(key, { minLength: 1, maxLength: 3 });

test("locks clash exactly when one key is another or lies below it", async () => {
  const covers = (above, below) => `${below}/`.startsWith(`${above}/`);
  await fc.assert(
    fc.property(keys, keys, (ours, theirs) => {
      const clash = locksOf(ours).some((a) =>
        locksOf(theirs).some((b) => a.path === b.path && (a.whole || b.whole)),
      );
      expect(clash).toBe(ours.some((a) => theirs.some((b) => covers(a, b) || covers(b, a))));
    }),
  );
});

test("one resource has one key, however it is typed", () => {
  for (const typed of ["./Repo/API/", "repo\\api", " repo//api/** "]) {
    expect(scopeKey.parse(typed)).toBe("repo/api");
  }
  for (const typed of ["/", "repo/*/api", "repo/../api"]) {
    expect(scopeKey.safeParse(typed).success).toBe(false);
  }
});

test("an exclusion wins, and a folder's name covers what is in it", () => {
  const paths = ["src/a.ts", "src/.env", "srcs/a.ts", ".github/workflows/ci.yml"];
  expect(pathsOutside(defaultEnvelope, paths)).toEqual([".github/workflows/ci.yml"]);
  expect(pathsOutside({ allowedPaths: ["./src/"], excludedPaths: [] }, paths)).toEqual(
    paths.slice(2),
  );
});
