import { type Command, Option } from "commander";
import pLimit from "p-limit";
import { catalogueVersion } from "../../../core/review/practices/catalogue/catalogue.ts";
import { diffOfHunks, type EvalCase } from "../../../core/review/practices/eval/case.ts";
import {
  type Answered,
  evalCases,
  type Score,
  scoreAnswers,
} from "../../../core/review/practices/eval/score.ts";
import type { TrialOutcome } from "../../../core/review/practices/trial.ts";
import { practicesToTry } from "../../../core/review/practices/trial.ts";
import type { ApiClient } from "../../platform/client/client.ts";
import { type ClientOptions, clientCommand, clientFor } from "../../platform/client/command.ts";
import { CliError, printJson, printTable, wholeNumber } from "../../platform/terminal.ts";
import { sourceFrom, tryHere, unlessRefused } from "../examine/host.ts";
import type { LocalModel } from "../examine/model.ts";
import { localModel } from "../examine/model.ts";
import type { LabelOptions } from "./eval-labels.ts";

interface EvalOptions extends ClientOptions, LabelOptions {
  labels?: string;
  repeats: number;
  practice?: string;
  onServer?: boolean;
}

const trialsAtOnce = 4;
const mostRepeats = 20;

async function tryOnServer(api: ApiClient, example: EvalCase): Promise<TrialOutcome> {
  const { practice, title, body, files } = example;
  const work = { kind: "pull_request", title, body, sources: { diff: diffOfHunks(files) } };
  const trial = await api.post<TrialOutcome>("/practice-trials", {
    practices: [{ practice }],
    work,
  });
  if (trial.practices.some(({ reason }) => reason === "no_model")) {
    throw new CliError("The workspace has no model to score.");
  }
  return trial;
}

function tryLocally(
  model: LocalModel,
  { practice, title, body, files }: EvalCase,
): Promise<TrialOutcome> {
  const record = { kind: "pull_request", title, body } as const;
  const sources = { diff: sourceFrom("diff", diffOfHunks(files)) };
  const practices = unlessRefused(practicesToTry([{ practice }], catalogueVersion, record.kind));
  return tryHere({ record, sources }, practices, { model });
}

async function answerAll(
  tryCase: (example: EvalCase) => Promise<TrialOutcome>,
  cases: EvalCase[],
  repeats: number,
): Promise<Answered[]> {
  const limit = pLimit(trialsAtOnce);
  const answers = cases.map(async (example) => {
    const trials = Array.from({ length: repeats }, () => limit(tryCase, example));
    return { example, trials: await Promise.all(trials) };
  });
  return Promise.all(answers).finally(limit.clearQueue);
}

function rowOf(score: Score) {
  const percent = (share: number | null) => (share === null ? null : `${Math.round(share * 100)}%`);
  return {
    practice: score.practice,
    cases: score.cases,
    precision: percent(score.precision),
    recall: percent(score.recall),
    agreement: percent(score.agreement),
    unanswered: score.unanswered,
    refusals: Object.values(score.refusals).reduce((sum, count) => sum + count, 0),
    "tokens in": score.inputTokens,
    "tokens out": score.outputTokens,
  };
}

async function evaluate(options: EvalOptions): Promise<void> {
  const { labels, repeats, practice, onServer } = options;
  if (labels) return (await import("./eval-labels.ts")).evaluateLabels(labels, options);
  if (options.clones || options.problems || options.save || !options.score) {
    throw new CliError("--clones, --problems, --save and --no-score need --labels.");
  }
  if (repeats < 1 || repeats > mostRepeats) {
    throw new CliError(`--repeats is from 1 to ${mostRepeats}.`);
  }
  const cases = evalCases.filter((one) => practice === undefined || one.practice === practice);
  if (cases.length === 0) {
    const covered = new Set(evalCases.map((one) => one.practice));
    throw new CliError(
      `The set has no case for "${practice}". It covers ${[...covered].join(", ")}.`,
    );
  }

  const model = onServer ? null : await localModel();
  if (!onServer && !model) {
    throw new CliError("Set ASSAY_MODEL_BASE_URL and ASSAY_MODEL_NAME, or use --on-server.");
  }
  const tryCase = (example: EvalCase) =>
    model ? tryLocally(model, example) : tryOnServer(clientFor(options), example);
  const scores = scoreAnswers(await answerAll(tryCase, cases, repeats));

  if (options.json) return printJson({ labels: "model-labelled", repeats, ...scores });
  printTable([...scores.practices, scores.total].map(rowOf), "");
  console.log(
    `\nThe ${cases.length} cases are small and model-labelled. Use them to compare models.`,
  );
}

export function evalVerbs(program: Command): void {
  clientCommand(
    program,
    "eval",
    "score the model of ASSAY_MODEL_* on a shipped set, or on labelled pull requests",
  )
    .option("--repeats <count>", "how often each case is asked", wholeNumber, 2)
    .option("--practice <slug>", "only this practice's cases")
    .option("--on-server", "score the workspace's own model and practices instead")
    .addOption(
      new Option(
        "--labels <file>",
        "score reviews of these pull requests against their comments",
      ).conflicts(["repeats", "practice", "onServer"]),
    )
    .option("--clones <folder>", "where their repositories are, as OWNER/NAME")
    .option("--save <file>", "keep the problems that the reviews report")
    .option("--no-score", "stop once they are saved")
    .addOption(
      new Option("--problems <file>", "score saved problems, and review nothing").conflicts([
        "clones",
        "save",
      ]),
    )
    .action(evaluate);
}
