import { expect, onTestFinished, test } from "vitest";
import { evalCases } from "../../../core/review/practices/eval/score.ts";
import { startModelServer } from "../../servers/model.ts";
import { isRefuting } from "../../support/answers.ts";
import { assay } from "../../support/cli.ts";
import { newWorkspace } from "../../support/workspace.ts";

const linesOf = ({ files }) => Object.values(files).flatMap((hunk) => hunk.split("\n"));

function caseIn(prompt) {
  const shown = evalCases.filter((example) =>
    [example.practice, ...linesOf(example).map((line) => line.slice(1))].every((text) =>
      prompt.includes(text),
    ),
  );
  return shown.find(({ title }) => prompt.includes(title)) ?? shown.at(-1);
}

/** Knows the labels, but overlooks one practice's faults and invents quotes for another's. */
function answer({ prompt }) {
  const example = caseIn(prompt);
  const { practice, faultAt = [] } = example;
  const line = linesOf(example).find(
    (text) => text[0] === "+" && faultAt.some((fault) => text.includes(fault)),
  );
  if (!line || practice === "tests-can-fail") return { json: { practice, outcome: "met" } };

  const quote = practice === "words-match-code" ? "not in the change" : line.slice(1);
  const problems = [{ message: "Wrong.", citations: [{ quote }] }];
  return { json: { practice, outcome: "not_met", problems } };
}

test("every shipped case reaches the model, and its mistakes show in the scores", async () => {
  const [api, model] = await Promise.all([newWorkspace(), startModelServer({ answer })]);
  onTestFinished(model.stop);
  await api.post("/models", model.setting());

  const ran = await assay(["eval", "--on-server", "--repeats", "1", "--json"], { api });
  const { practices, total } = JSON.parse(ran.stdout);

  const finding = model.requests.filter((request) => !isRefuting(request));
  expect(new Set(finding.map(({ prompt }) => caseIn(prompt))).size).toBe(evalCases.length);
  expect(practices.filter(({ recall }) => recall < 1)).toMatchObject([
    { practice: "words-match-code", recall: 0, unanswered: 2, refusals: { quote_not_found: 4 } },
    { practice: "tests-can-fail", recall: 0, unanswered: 0 },
  ]);
  expect(total).toMatchObject({ precision: 1, missed: 4, inputTokens: model.metered.inputTokens });
});
