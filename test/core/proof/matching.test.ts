import { expect, test } from "vitest";
import { labelOf, matchCheck, matchingChecks } from "../../../core/proof/matching.ts";
import { nearestTests } from "../../../core/proof/nearest.ts";

const tests = [
  { name: "test_total[empty]", group: "tests.test_cart.TestCart", suite: "pytest" },
  { name: "test_total_rounds", group: "tests.test_cart.TestCart", suite: "pytest" },
  { name: "cart > adds up", group: "src/cart.test.ts", suite: "src/cart.test.ts" },
  { name: "cart > never adds up twice", group: "src/cart.test.ts", suite: "src/cart.test.ts" },
  { name: "Basket empties", group: "Basket empties", suite: "Basket" },
  { name: "roundsHalfUp()", group: "com.shop.PriceTest", suite: "com.shop.PriceTest" },
  { name: "TestTax/zero_rate", group: "example.com/shop/tax" },
  { name: "ships", suite: "orders", file: "/ci/work/test/orders.test.js" },
];

test.each([
  ["test_total", [0]],
  ["test_total[empty]", [0]],
  ["tests/test_cart.py::TestCart::test_total_rounds", [1]],
  ["tests/test_cart.py", [0, 1]],
  ["TestCart", [0, 1]],
  ["adds up", [2]],
  [" `adds up` ", [2]],
  ["src/cart.test.ts > cart > adds up", [2]],
  ["cart.test.ts", [2, 3]],
  ["empties", [4]],
  ["PriceTest#roundsHalfUp", [5]],
  ["com.shop.PriceTest.roundsHalfUp", [5]],
  ["TestTax/zero_rate", [6]],
  ["test/orders.test.js", [7]],
  ["orders > ships", [7]],
  ["test_total*", [0, 1]],
  ["src/**/*.test.ts", [2, 3]],
  ["tests/*.py", [0, 1]],
  ["*twice", [3]],
  ["up", []],
  ["twice", []],
  ["test_total[full]", []],
  ["src/cart.ts", []],
  ["tests/test_other.py::test_total", []],
  ["test", []],
  ["...", []],
])("%s names %j", (check, places) => {
  expect(matchCheck(check, tests)).toEqual(places);
});

test("a test's label works as a check", () => {
  for (const [place, one] of tests.entries())
    expect(matchCheck(labelOf(one), tests)).toEqual([place]);
});

test("a name that matches nothing is offered the nearest", () => {
  expect(nearestTests("add up", tests)[0]).toBe("src/cart.test.ts > cart > adds up");
  expect(nearestTests("refunds a gift card", tests)).toEqual([]);
});

test("patterns with no rare letters are compared in short steps", () => {
  const many = Array.from({ length: 20_000 }, (_, at) => ({ name: `a ${at}` }));
  const checks = Array.from({ length: 10 }, (_, at) => `*b*${at}`);
  expect([...matchingChecks(checks, many)].length).toBeGreaterThanOrEqual(10);
});
