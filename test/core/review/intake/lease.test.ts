import { expect, test } from "vitest";
import { afterFailure, pulsesFor, taskDeadlines } from "../../../../core/review/intake/lease.ts";

function waitsUntilTheEnd(cause, progressed = false) {
  const waits = [];
  let review = { retriesSpent: 0, setbacks: 0 };
  while (waits.length < 50) {
    review = afterFailure({ ...review, progressed }, { cause, reason: "any", detail: "" });
    if (!review) break;
    waits.push(review.waitMs);
  }
  return waits;
}

test("a review has five retries, each after a longer wait", () => {
  expect(waitsUntilTheEnd("fault")).toEqual([500, 1000, 2000, 4000, 8000]);
  expect(waitsUntilTheEnd("permanent")).toEqual([]);
});

test("an outage, a budget or a run that ended a practice spends no retry", () => {
  expect(waitsUntilTheEnd("outage").at(49)).toBe(300_000);
  expect(waitsUntilTheEnd("budget")).toHaveLength(50);
  expect(waitsUntilTheEnd("fault", true)).toHaveLength(50);
});

test("an outage is given up after seven days, unless the review got further meanwhile", () => {
  function daysWaited(runOn) {
    let review = { retriesSpent: 0, setbacks: 0 };
    for (let day = 0; day < 50; day++) {
      const { cause = "outage", progressed = false } = runOn[day] ?? {};
      const run = { ...review, progressed, at: day * 86_400_000 };
      review = afterFailure(run, { cause, reason: "any", detail: "" });
      if (!review) return day;
    }
  }

  expect(daysWaited({})).toBe(7);
  expect(daysWaited({ 5: { progressed: true } })).toBe(12);
  expect(daysWaited({ 5: { cause: "budget" } })).toBe(13);
});

test("a silent task is sent three more times before its lease ends", () => {
  const review = { id: "r", epoch: 1, phase: "calling", at: 0, calls: [{ id: "a" }, { id: "b" }] };
  const pulses = { reviewId: "r", epoch: 1, tasks: { b: { at: 1000, resends: 3 } } };

  expect(taskDeadlines(review, pulses)).toMatchObject([
    { name: "a", silentAt: 15_000, last: false },
    { name: "b", silentAt: 121_000, last: true },
  ]);
  expect(pulsesFor({ ...review, epoch: 2 }, pulses).tasks).toEqual({});
});
