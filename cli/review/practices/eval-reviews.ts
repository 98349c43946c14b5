import { existsSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { isShortfall } from "../../../core/review/examine/admission/reasons.ts";
import type { AdmittedProblem } from "../../../core/review/examine/observation.ts";
import {
  type NamedChange,
  type ReportedProblem,
  rangeOf,
  type SavedReview,
  spending,
} from "../../../core/review/practices/eval/labels.ts";
import { endsOf } from "../../platform/git.ts";
import { CliError } from "../../platform/terminal.ts";
import type { LocalModel } from "../examine/model.ts";
import { reviewRepository } from "../examine/review.ts";

/** This bounds memory. The pool paces the calls. */
const reviewsAtOnce = 16;

async function faultOfClone(clones: string, change: NamedChange): Promise<string[]> {
  const folder = join(clones, change.repository);
  if (!existsSync(folder)) return [`There is no clone of ${change.repository} at ${folder}.`];

  return endsOf(folder, rangeOf(change)).then(
    () => [],
    (error: unknown) => {
      if (!(error instanceof CliError)) throw error;
      return [`${folder}: ${error.message}`];
    },
  );
}

/** In the words that a reader of the review is given. */
function reported(
  practice: string,
  problem: AdmittedProblem & { trigger?: string; effect?: string },
): ReportedProblem {
  const { message, trigger, effect, suggestion, severity } = problem;
  const words = [message, trigger && `When: ${trigger}`, effect && `Then: ${effect}`, suggestion];
  const [place] = problem.citations;
  return {
    path: place?.path ?? "",
    startLine: place?.startLine,
    endLine: place?.endLine,
    message: words.filter(Boolean).join("\n"),
    practice,
    severity,
  };
}

/** A review that fails is recorded as such, so that those already paid for are kept. */
async function reviewOne(
  clones: string,
  { repository, base, head }: NamedChange,
  model: LocalModel,
): Promise<SavedReview> {
  const change = { repository, base, head };
  try {
    const folder = join(clones, repository);
    const { report, usage } = await reviewRepository(folder, rangeOf(change), { model });
    const problems = report.observations.flatMap(({ practice, problems }) =>
      problems.map((problem) => reported(practice, problem)),
    );
    const shortfalls = report.practices
      .filter(({ status, reason }) => status === "withheld" && isShortfall(reason ?? ""))
      .map(({ practice, reason }) => `${practice} was withheld (${reason}).`);
    return { ...change, problems, usage: spending.parse(usage), shortfalls };
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    return { ...change, problems: [], usage: spending.parse({}), shortfalls: [error.message] };
  }
}

/** Every clone and commit is looked for before the first call is paid for. */
export async function reviewAll(
  clones: string,
  changes: NamedChange[],
  model: LocalModel,
): Promise<SavedReview[]> {
  const limit = pLimit(reviewsAtOnce);
  const faults = (await limit.map(changes, (change) => faultOfClone(clones, change))).flat();
  if (faults.length > 0) {
    const hint = "A pull request's commits may need `git fetch origin pull/NUMBER/head`.";
    throw new CliError([...new Set(faults), hint].join("\n"));
  }
  return limit.map(changes, (change) => reviewOne(clones, change, model));
}
