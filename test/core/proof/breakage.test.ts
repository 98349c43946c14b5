import { expect, test } from "vitest";
import { breakagesOf, inTurns } from "../../../core/proof/reports/breakage.ts";

const texts = (before, after) => inTurns(breakagesOf("a", before, after)).map(({ text }) => text());

test.each([
  ["if (a <= b) {", "if (a > b) {"],
  ["    return price * count", "    return price / count"],
  ["if ready and not done:", "if ready or not done:"],
  ['label = "a + b" // x == y', 'label = "a + b~" // x == y'],
  ["  return total(cart);", "  return 0;"],
  ["  save(cart);", "  ;"],
])("%s is broken as %s", (line, broken) => {
  expect(texts(null, `${line}\n`)).toContain(`${broken}\n`);
});

test("imports, comments and brackets are left alone", () => {
  expect(texts("", 'import a from "a";\n// 1 + 2\n# true\n});\n')).toEqual([]);
});

test("each hunk is reverted by itself before any is altered", () => {
  const [first, second, third] = texts("a()\nb()\nc()\nd()\ne()\n", "x = 1\nb()\nd()\ne()\nf()\n");
  expect([first, second, third]).toEqual([
    "a()\nb()\nd()\ne()\nf()\n",
    "x = 1\nb()\nc()\nd()\ne()\nf()\n",
    "x = 1\nb()\nd()\ne()\n",
  ]);
});
