import { expect, test } from "vitest";
import { historyOf, weigh } from "../../../../core/review/feedback/standing.ts";

const outcomes = { "+": "met", "-": "not_met", "?": "could_not_determine" };

/** Newest first: "a+ b-" is item a met, and before it item b not met. */
const history = (text) =>
  historyOf(text.split(" ").map(([itemId, sign]) => ({ itemId, outcome: outcomes[sign] })));
const standing = (text) => weigh(history(text).items);

test("recent work weighs more, and sets the trend", () => {
  const better = standing("a+ b+ c+ d- e- f-");
  const worse = standing("a- b- c- d+ e+ f+");
  expect(better).toEqual({ standing: "mixed", score: 0.6, trend: "improving" });
  expect(worse).toEqual({ standing: "needs_attention", score: 0.4, trend: "slipping" });
  expect(standing("a+ b+ c+ d+")).toEqual({ standing: "strong", score: 1, trend: "steady" });
});

test("many reviews of one item are one piece of work, and no pattern", () => {
  expect(standing("a- a- a- a-")).toEqual({ standing: "too_early", score: 0, trend: null });
  expect(history("a- a- a- b+").pattern).toEqual([]);
});

test("a miss on two items is a pattern, even if each was fixed", () => {
  expect(history("a+ a- b+ b-").pattern.map(({ itemId }) => itemId)).toEqual(["a", "b"]);
});

test("what could not be determined counts for nothing", () => {
  expect(history("a? b+ c?").items).toEqual([{ itemId: "b", outcome: "met" }]);
});
