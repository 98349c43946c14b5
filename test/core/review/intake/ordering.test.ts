import * as fc from "fast-check";
import { expect, test } from "vitest";
import { workRecord } from "../../../../core/forges/record.ts";
import { offeredOf } from "../../../../core/forges/revision.ts";
import { ruleOnChange } from "../../../../core/review/intake/occasion.ts";
import { takeChange } from "../../../../core/review/intake/ordering.ts";

const record = (fields) =>
  workRecord.parse({ kind: "pull_request", title: "Add a cache", updatedAt: 0, ...fields });

function replay(changes) {
  let known = { record: null, formerHeads: [] };
  let [offered, opened] = [null];
  const rulings = changes.map(([name, fields, previousHead]) => {
    known = takeChange(known, name, { record: record(fields), previousHead });
    const ruling = ruleOnChange(name, known, { offered, opened });
    opened ||= ruling?.occasion?.name === "opened";
    if (ruling?.occasion) offered = offeredOf(known.record);
    return ruling?.occasion?.name ?? ruling?.reason ?? null;
  });
  return { ...known, offered, rulings };
}

test("deliveries in any order end at the forge's newest state, which is offered for review", async () => {
  const history = [
    ["opened", { head: "h0", updatedAt: 1 }],
    ["pushed", { head: "h1", updatedAt: 2 }, "h0"],
    ["updated", { head: "h1", labels: ["bug"], updatedAt: 3 }],
    ["edited", { head: "h1", title: "Add a small cache", updatedAt: 4 }],
    ["pushed", { head: "h0", title: "Add a small cache", updatedAt: 5 }, "h1"],
    ["pushed", { head: "h2", title: "Add a small cache", updatedAt: 6 }, "h0"],
    ["updated", { head: "h2", title: "Add a small cache", labels: [], updatedAt: 7 }],
  ];
  await fc.assert(
    fc.property(fc.shuffledSubarray(history, { minLength: history.length }), (changes) => {
      const end = replay(changes);
      expect(end.record).toMatchObject({ head: "h2", updatedAt: 7 });
      expect(end.offered).toEqual(offeredOf(end.record));
    }),
  );
});

test("two pushes within one second are ordered by the heads that they replaced", () => {
  const first = ["pushed", { head: "b" }, "a"];
  const second = ["pushed", { head: "c" }, "b"];

  expect(replay([first, second]).record.head).toBe("c");
  expect(replay([second, first])).toMatchObject({
    record: { head: "c" },
    rulings: ["pushed", "replaced"],
  });
});

test("`closed` before `opened` leaves the work closed and starts nothing for the opening", () => {
  for (const updatedAt of [0, 9]) {
    const end = replay([
      ["closed", { head: "a", state: "closed", updatedAt }],
      ["opened", { head: "a" }],
    ]);
    expect(end).toMatchObject({ record: { state: "closed" }, rulings: ["closed", "work_closed"] });
  }
});

test("a label that shows a new head first counts as the push", () => {
  const { rulings } = replay([
    ["opened", { head: "a" }],
    ["updated", { head: "b", updatedAt: 2 }],
    ["pushed", { head: "b", updatedAt: 1 }, "a"],
  ]);
  expect(rulings).toEqual(["opened", "pushed", "replaced"]);
});

test("an opening that is told twice is one occasion", () => {
  const { rulings } = replay([
    ["opened", { head: "a", updatedAt: 2 }],
    ["opened", { head: "a", updatedAt: 1 }],
    ["opened", { head: "a", updatedAt: 3 }],
    ["opened", { head: "b", updatedAt: 4 }],
  ]);
  expect(rulings).toEqual(["opened", "replaced", "already_current", "pushed"]);
});

test("an opening that arrives late measures only what is not current", () => {
  const offered = offeredOf(record({ head: "b" }));
  const late = ruleOnChange("opened", { record: record({ head: "b" }), stale: true }, { offered });
  const renewed = ruleOnChange(
    "reopened",
    { record: record({ head: "b" }), stale: false },
    { offered },
  );

  expect([late.occasion.fresh, renewed.occasion.fresh]).toEqual([false, true]);
});
