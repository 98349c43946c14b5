import { expect, test } from "vitest";
import { evalCases, scoreAnswers } from "../../../../core/review/practices/eval/score.ts";

const faulty = { practice: "p", faultAt: ["bad()"] };
const clean = { practice: "p" };

function trial(quotes, fields = {}) {
  const problems = quotes?.map((quote) => ({ citations: [{ quote }] }));
  const outcome = quotes?.length ? "not_met" : "met";
  const observations = quotes ? [{ practice: "p", outcome, problems }] : [];
  return { observations, refusals: [], usage: { inputTokens: 10, outputTokens: 1 }, ...fields };
}

test("scores count each answer against its label", () => {
  const refused = trial(null, { refusals: [{ practice: "p", reason: "quote_not_found" }] });
  const { total } = scoreAnswers([
    { example: faulty, trials: [trial(["x = bad()"]), trial(["bad()", "bad()"])] },
    { example: faulty, trials: [trial(["elsewhere"]), refused] },
    { example: clean, trials: [trial([]), trial(["fine()", "good()"])] },
  ]);
  expect(total).toEqual({
    practice: "all",
    cases: 3,
    caught: 2,
    missed: 2,
    falseAlarms: 3,
    unanswered: 1,
    precision: 2 / 5,
    recall: 2 / 4,
    agreement: 1 / 3,
    refusals: { quote_not_found: 1 },
    inputTokens: 60,
    outputTokens: 6,
  });
});

test("a silent model has no precision, and one repeat no agreement", () => {
  const { practices } = scoreAnswers([{ example: faulty, trials: [trial([])] }]);
  expect(practices).toMatchObject([{ practice: "p", precision: null, recall: 0, agreement: null }]);
});

test("the shipped set has at least 40 cases, and each label points into its case", () => {
  expect(evalCases.length).toBeGreaterThanOrEqual(40);
  expect(new Set(evalCases.map(({ title }) => title)).size).toBe(evalCases.length);
  expect(evalCases.filter(({ faultAt }) => faultAt)).toHaveLength(evalCases.length / 2);
  for (const { files, body, faultAt = [] } of evalCases) {
    for (const text of faultAt) expect(`${Object.values(files)}${body}`).toContain(text);
  }
});
