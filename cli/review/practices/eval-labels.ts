import { accessSync, constants, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type * as z from "zod";
import { newId } from "../../../adapters/platform/ids.ts";
import { totalsOf, type Usage } from "../../../core/models/usage.ts";
import { parseInput, parseJson } from "../../../core/platform/api/refusal.ts";
import { counted } from "../../../core/platform/wording.ts";
import {
  keyOf,
  type LabelledPullRequest,
  labelledList,
  type NamedChange,
  type SavedReview,
  type SavedRun,
  savedRun,
  spending,
} from "../../../core/review/practices/eval/labels.ts";
import {
  type Matches,
  matchingPrompt,
  type Pairing,
  pairingOf,
  readMatches,
} from "../../../core/review/practices/eval/match.ts";
import {
  type ListScore,
  type Matched,
  type Recall,
  type Share,
  scoreMatches,
} from "../../../core/review/practices/eval/recall.ts";
import { CliError, printable, printJson, printTable } from "../../platform/terminal.ts";
import { lendModel } from "../examine/calls.ts";
import { unlessRefused } from "../examine/host.ts";
import { type LocalModel, localModel } from "../examine/model.ts";
import { reviewAll } from "./eval-reviews.ts";

export interface LabelOptions {
  clones?: string;
  problems?: string;
  save?: string;
  score: boolean;
  json?: boolean;
}

const matchingTries = 2;

const nameOf = ({ repository, head }: NamedChange): string => `${repository}@${head.slice(0, 7)}`;

function readAs<Value>(shape: z.ZodType<Value>, path: string): Value {
  if (!existsSync(path) || statSync(path).isDirectory()) {
    throw new CliError(`${path} is not a file.`);
  }
  const { value } = unlessRefused(parseJson(new TextDecoder().decode(readFileSync(path)), path));
  return unlessRefused(parseInput(shape, value, "the file"), path).value;
}

function checkWritable(path: string): void {
  if (existsSync(path)) throw new CliError(`${path} exists. Give --save a new file.`);
  try {
    accessSync(`${dirname(resolve(path))}/`, constants.W_OK);
  } catch {
    throw new CliError(`${path} cannot be written. Is its folder there?`);
  }
}

async function runOf(list: NamedChange[], options: LabelOptions): Promise<SavedRun> {
  const { clones, problems, save } = options;
  if (problems) return readAs(savedRun, problems);
  if (!clones) throw new CliError("Give --clones to review, or --problems to score a saved run.");

  const model = await localModel();
  if (!model) throw new CliError("Set ASSAY_MODEL_BASE_URL and ASSAY_MODEL_NAME.");
  if (save) checkWritable(save);
  const pullRequests = await reviewAll(clones, list, model);
  const run = { reviewer: `Assay with ${model.model}`, pullRequests };
  if (save) writeFileSync(save, `${JSON.stringify(run, null, 2)}\n`);
  return run;
}

async function askMatches(
  pairing: Pairing,
  model: LocalModel,
  used: Usage[],
): Promise<Matches | string> {
  if (pairing.problems.length === 0) return new Map();

  const lent = lendModel(model, newId("try"), used);
  const prompt = matchingPrompt(pairing, model.maxOutputTokens);
  for (let tries = 1; ; tries++) {
    const reply = await lent.call(prompt, "standard").catch((error: Error) => error);
    if (reply instanceof Error) return reply.message;
    if (!("text" in reply)) return reply.detail ?? "The model did not answer.";

    const read = readMatches(pairing, reply.text);
    if (typeof read !== "string" || tries === matchingTries) return read;
    prompt.messages.push(
      { role: "assistant", text: reply.text || "(nothing)" },
      { role: "user", text: `${read} Give the whole reply again.` },
    );
  }
}

async function match(
  labels: LabelledPullRequest,
  review: SavedReview,
  model: LocalModel,
): Promise<Matched> {
  const used: Usage[] = [];
  const matches = await askMatches(pairingOf(labels, review.problems), model, used);
  if (typeof matches === "string") {
    throw new CliError(`${nameOf(labels)} could not be matched. ${printable(matches)}`);
  }
  return { labels, review, matches, matchingUsage: spending.parse(totalsOf(used)) };
}

function printScore({ pullRequests, total }: ListScore, reviewer: string, matcher: string): void {
  const shown = (share?: Share) => share && `${share.matched}/${share.of}`;
  const rowOf = (name: string, recall: Recall) => ({
    "pull request": name,
    accepted: shown(recall.accepted),
    ...Object.fromEntries(
      Object.keys(total.categories).map((category) => [
        `(${printable(category)})`,
        shown(recall.categories[category]),
      ]),
    ),
    rejected: shown(recall.rejected),
    problems: recall.problems,
    unmatched: recall.unmatched,
    calls: recall.usage.calls,
    "tokens in": recall.usage.inputTokens,
    "tokens out": recall.usage.outputTokens,
  });
  printTable([...pullRequests.map((one) => rowOf(nameOf(one), one)), rowOf("all", total)], "");

  const calls = counted(total.matchingUsage.calls, "call");
  console.log(
    printable(
      `\nReviewed by ${reviewer}. The matches are model-labelled, by ${matcher} in ${calls}.`,
    ),
  );
  console.log("An unmatched problem may still be true.");
}

export async function evaluateLabels(path: string, options: LabelOptions): Promise<void> {
  if (!options.score && !options.save) throw new CliError("--no-score needs --save.");
  const list = readAs(labelledList, path);
  const matcher = (await localModel(process.env, "ASSAY_MATCH_MODEL_")) ?? (await localModel());
  if (!matcher) throw new CliError("Set ASSAY_MODEL_BASE_URL and ASSAY_MODEL_NAME.");

  const { reviewer, pullRequests } = await runOf(list, options);
  const pairs = list.map((labels) => {
    const review = pullRequests.find((one) => keyOf(one) === keyOf(labels));
    if (!review) throw new CliError(`${options.problems} has no review of ${keyOf(labels)}.`);
    return { labels, review };
  });
  for (const { review } of pairs) {
    for (const shortfall of review.shortfalls) {
      console.error(printable(`${nameOf(review)}: ${shortfall}`));
      process.exitCode = 2;
    }
  }
  if (!options.score) return;

  const score = scoreMatches(
    await Promise.all(pairs.map(({ labels, review }) => match(labels, review, matcher))),
  );
  if (!options.json) return printScore(score, reviewer, matcher.model);
  printJson({ matches: "model-labelled", reviewer, matcher: matcher.model, ...score });
}
