import { expect, test } from "vitest";
import { dossierOf, junit } from "./surveyed.ts";

const size = 10_000;
const testAt = (place) => ({
  name: `cart > handles order ${place}`,
  group: `src/shop${place >> 6}.test.ts`,
  status: "passed",
});

/** Work is counted in readings of a test's name, which no clock disturbs. */
function readings(checks) {
  let count = 0;
  const tests = Array.from({ length: size }, (_, place) => {
    const { name, ...rest } = testAt(place);
    const get = () => {
      count += 1;
      return name;
    };
    return Object.defineProperty(rest, "name", { get, enumerable: true });
  });
  const { ladder } = dossierOf({ checks, reports: [junit(tests)] });
  expect(ladder.flatMap(({ matched }) => matched)).toEqual([]);
  return count;
}

test.each([
  ["names", (number) => `handles refund ${number}`],
  ["parts of titles", (number) => `order ${number}`],
  ["files", (number) => `src/other${number}.test.ts`],
  ["patterns", (number) => `*order*voucher${number}`],
])("thirty %s that match nothing cost less than twice what one does", (_, check) => {
  const thirty = Array.from({ length: 30 }, (_, number) => check(number));
  expect(readings(thirty)).toBeLessThan(2 * readings([check(0)]));
});

test("the nearest name is found in a large report too", () => {
  const tests = Array.from({ length: size }, (_, place) => testAt(place));
  tests[7_500].name = "cart > refunds a gift card";
  const checks = ["refund a gift-card", "handle order 8345"];

  const { ladder } = dossierOf({ checks, reports: [junit(tests)] });
  expect(ladder.map(({ nearMatches }) => nearMatches[0])).toEqual([
    "src/shop117.test.ts > cart > refunds a gift card",
    "src/shop130.test.ts > cart > handles order 8345",
  ]);
});
