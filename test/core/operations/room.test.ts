import { expect, test } from "vitest";
import { stubOf } from "../../../adapters/platform/objects.ts";
import { noHistory, noteRoom, viewRoom } from "../../../core/operations/room.ts";
import { noticeKind, takesKind } from "../../../core/platform/notice.ts";
import { storageFaultIn } from "../../../core/platform/storage-fault.ts";
import { dayMs } from "../../../core/platform/time.ts";

const start = Date.UTC(2027, 0, 1);

/** Looks four times a day at a database whose megabytes are `size(day)`. */
function watch(days, size) {
  let [history, view] = [noHistory, null];
  const warnedOn = [];
  for (let day = 0; day <= days; day += 0.25) {
    const bytes = Math.round(size(day) * 1e6);
    const room = { bytes, freeBytes: 1e10 - bytes, fault: null };
    const after = noteRoom(history, room, start + day * dayMs);
    if (after.warnings > history.warnings) warnedOn.push(day);
    history = after;
    view = viewRoom(history, room, start + day * dayMs);
  }
  return { warnedOn, view, history };
}

test.each([
  ["fast growth is told 60 days ahead", 99, (day) => 100 * day, [40]],
  ["slow growth is told at 80%", 400, (day) => 7000 + 5 * day, [200]],
  ["a rush is told within its week", 120, (day) => 1000 + Math.max(0, day - 100) * 300, [103.25]],
  ["a size that hovers at the mark is told once", 90, (day) => 8000 + Math.sin(day) * 50, [0]],
  ["a steady size is never told", 90, () => 5000, []],
  ["room that was made and lost is told again", 90, (day) => (day % 80 < 5 ? 8500 : 10), [0, 80]],
])("%s", (_, days, size, expected) => {
  const { warnedOn, history } = watch(days, size);
  expect(warnedOn).toEqual(expected);
  expect(history.samples.length).toBeLessThanOrEqual(31);
});

test("the date follows the pace, and there is none without a day of growth", () => {
  expect(watch(10, (day) => 100 * day).view).toMatchObject({
    state: "ok",
    fillsAt: "2027-04-11T00:00:00.000Z",
    detail:
      "The database holds 1.0 GB, with room for 9.0 GB more. At this pace it fills on 2027-04-11.",
  });
  expect(watch(0.75, (day) => 1000 * day).view.fillsAt).toBeNull();
  expect(watch(10, (day) => 5000 - day).view.fillsAt).toBeNull();
  expect(watch(10, (day) => day / 1e6).view.fillsAt).toBeNull();
});

test.each([
  ["D1_ERROR: Exceeded maximum DB size", "full"],
  ["database or disk is full: SQLITE_FULL", "full"],
  ["attempt to write a readonly database: SQLITE_READONLY", "read_only"],
  ["no such table: workspaces: SQLITE_ERROR", null],
])("%s is read as %s", (message, fault) => {
  expect(storageFaultIn(message)).toBe(fault);
});

test("a hook made for all kinds hears of storage, and one made for a few does not", () => {
  const earlier = noticeKind.options.filter((kind) => kind !== "storage_filling");
  expect(takesKind(earlier, "storage_filling")).toBe(true);
  expect(takesKind(["door_open"], "storage_filling")).toBe(false);
});

test("a stub is asked for with the operator's location hint", () => {
  const env = { ASSAY_LOCATION_HINT: "weur", SANDBOXES: { getByName: (...given) => given } };
  expect(stubOf(env, "SANDBOXES", "one")).toEqual(["one", { locationHint: "weur" }]);
});
