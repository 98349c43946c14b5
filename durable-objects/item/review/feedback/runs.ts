import { addressOf } from "../../../../adapters/platform/items.ts";
import {
  closeReview,
  findReview,
  updateReview,
} from "../../../../adapters/review/examine/reviews.ts";
import type { ObservationRow, ReviewRow } from "../../../../adapters/review/examine/tables.ts";
import { type CompositionRow, compositions } from "../../../../adapters/review/feedback/tables.ts";
import { isRefusal, type Refusal } from "../../../../core/platform/api/refusal.ts";
import type { ReviewStatus } from "../../../../core/review/examine/review.ts";
import { type RunName, renewEveryMs } from "../../../../core/review/examine/run.ts";
import { composeTask, type FeedbackCommands } from "../../../../core/review/feedback/commands.ts";
import {
  type CompositionStop,
  destination,
  type QuietReason,
} from "../../../../core/review/feedback/feedback.ts";
import { hasSomethingToSay } from "../../../../core/review/feedback/private.ts";
import { afterReview, allExamined } from "../../../../core/review/feedback/unexamined.ts";
import type { Words } from "../../../../core/review/feedback/wording.ts";
import { Lease } from "../../platform/deadlines.ts";
import type { CommandHandlers, LocalValues } from "../../platform/kind.ts";
import type { SealedReview } from "../intake/step.ts";
import { carryOutPlan } from "./compose.ts";
import type { CompositionRun, FeedbackStep } from "./pieces.ts";
import { draftsOf, type Plan, planComposition } from "./plan.ts";
import { askAboutThreads } from "./reactions.ts";

const leaseMs = 4 * renewEveryMs;
const modelRunsAtMost = 2;
const triesAtMost = 5;
const quietKeptAtMost = 500;

type Outcome = Pick<CompositionRow, "stop" | "decisions" | "quiet">;

function allQuiet(reason: QuietReason, stop: CompositionStop | null = null): Outcome {
  const decisions = destination.options.map((name) => ({ destination: name, pieces: 0, reason }));
  return { stop, decisions, quiet: [] };
}

function record(step: FeedbackStep, run: RunName, outcome: Outcome): void {
  const { db, item, now } = step;
  const { reviewId, epoch } = run;
  const quiet = outcome.quiet.slice(0, quietKeptAtMost);
  const place = { workspaceId: item.workspaceId, itemId: item.id, createdAt: now };
  step.write(db.insert(compositions).values({ ...outcome, ...place, quiet, reviewId, epoch }));
}

/** What an item's last seal knew, for the step that follows it at once. */
const justSealed = new WeakMap<LocalValues, { review: ReviewRow; answers: ObservationRow[] }>();

/** Most later reviews of a work add no note, and are then composed in their seal's own batch. */
function mayShareSeal(step: FeedbackStep, { review, named }: SealedReview): boolean {
  const { spoken, runs } = step.state;
  return spoken && runs.length === 0 && named.length === 0 && countTry(step, review.id) === 1;
}

/** Starts a composition, and says whether the review stays running for it. */
export async function startComposition(step: FeedbackStep, sealed: SealedReview): Promise<boolean> {
  const { review, observations, reused, silent, named } = sealed;
  const { state } = step;
  const name = { reviewId: review.id, epoch: review.epoch };
  if (silent) {
    record(step, name, allQuiet("silent_review"));
    return false;
  }

  const known = [...observations, ...reused];
  const plan = mayShareSeal(step, sealed) && (await planComposition(step, review, known));
  const answers = plan ? plan.answers : known;
  state.unexamined = afterReview(state.unexamined ?? allExamined, review, answers);
  state.named &&= [...new Set([...state.named, ...named])];

  if (!state.spoken && !answers.some(hasSomethingToSay)) {
    record(step, name, allQuiet("nothing_to_say"));
    return false;
  }
  if (plan && plan.selection.say.length === 0) {
    recordComposed(step, name, carryOut(plan, review.status, {}, null));
    return false;
  }

  // New notes get a step of their own, whose failure cannot cost the review its observations.
  const ending = { status: review.status, stopReason: review.stopReason };
  state.runs.push({ ...name, ending, modelRuns: 0, dueAt: step.now + 1 });
  justSealed.set(step.local, { review, answers });
  return true;
}

function recordComposed(step: FeedbackStep, run: RunName, outcome: Outcome): void {
  record(step, run, outcome);
  step.log("feedback_composed", { reviewId: run.reviewId, stop: outcome.stop });
}

function carryOut(
  plan: Plan,
  ending: ReviewStatus,
  words: Record<string, Words>,
  stop: CompositionStop | null,
): Outcome {
  askAboutThreads(plan.pieces);
  return { ...carryOutPlan(plan, words, ending !== "complete"), stop };
}

function nextEpoch(step: FeedbackStep, run: CompositionRun): void {
  run.epoch += 1;
  step.write(updateReview(step.db, run.reviewId, { epoch: run.epoch }));
}

function leave({ state, now }: FeedbackStep): void {
  state.runs.shift();
  const [next] = state.runs;
  if (next) next.dueAt = now + 1;
}

function end(step: FeedbackStep, run: CompositionRun, outcome: Outcome): void {
  const unconfirmed = outcome.stop === "composition_unconfirmed";
  const ending = unconfirmed
    ? ({ status: "partial", stopReason: outcome.stop } as const)
    : run.ending;
  recordComposed(step, run, outcome);
  step.write(closeReview(step.db, run.reviewId, ending, step.now));
  leave(step);
}

function confirm(
  run: CompositionRun,
  plan: Plan,
  words: Record<string, Words>,
  stop: CompositionStop | null,
): void {
  end(plan.pieces.step, run, carryOut(plan, run.ending.status, words, stop));
}

/** Kept outside the batch, since it counts the steps whose batch never committed. */
function countTry({ local }: FeedbackStep, reviewId: string): number {
  const before = local.get<{ reviewId: string; tries: number }>("composition");
  const tries = before?.reviewId === reviewId ? before.tries + 1 : 1;
  local.put("composition", { reviewId, tries });
  return tries;
}

async function openReview(step: FeedbackStep, run: CompositionRun): Promise<ReviewRow | null> {
  const review = await findReview(step.db, step.item.workspaceId, run.reviewId);
  return review && review.endedAt === null ? review : null;
}

/** Runs the oldest composition, which is new, or whose model's lease has run out. */
export async function advanceComposition(step: FeedbackStep, run: CompositionRun): Promise<void> {
  const { item, now } = step;
  const last = justSealed.get(step.local);
  justSealed.delete(step.local);
  const known = last?.review.id === run.reviewId ? last : undefined;
  const review = known?.review ?? (await openReview(step, run));
  if (!review) return leave(step);

  nextEpoch(step, run);
  if (countTry(step, run.reviewId) > triesAtMost + run.modelRuns) {
    return end(step, run, allQuiet("not_composed", "composition_unconfirmed"));
  }

  const plan = await planComposition(step, review, known?.answers);
  if (run.modelRuns >= modelRunsAtMost) return confirm(run, plan, {}, "composer_failed");
  if (!plan.hasComposer || draftsOf(plan).length === 0) return confirm(run, plan, {}, null);

  run.modelRuns += 1;
  run.dueAt = now + leaseMs;
  const { reviewId, epoch } = run;
  const payload = { item: addressOf(item), reviewId, epoch };
  step.dispatch(composeTask, { sandbox: `compose/${reviewId}`, key: String(epoch), payload });
}

const lease = new Lease({
  lost: "This run of the composition has ended.",
  runOf: (
    {
      state: {
        runs: [run],
      },
    }: FeedbackStep,
    { reviewId }: RunName,
  ) => (run?.reviewId === reviewId && run.modelRuns > 0 ? run : null),
  renew({ now }, run) {
    run.dueAt = now + leaseMs;
  },
});

async function planOf(step: FeedbackStep, run: CompositionRun): Promise<Plan | Refusal> {
  const review = await openReview(step, run);
  return review ? planComposition(step, review) : lease.stale;
}

type RunCommand = "claimComposition" | "renewComposition" | "finishComposition";

export const compositionCommands: CommandHandlers<
  FeedbackStep,
  Pick<FeedbackCommands, RunCommand>
> = {
  claimComposition: lease.fenced(async (step, run) => {
    const plan = await planOf(step, run);
    return isRefusal(plan) ? plan : draftsOf(plan);
  }),

  renewComposition: lease.fenced(() => null),

  finishComposition: lease.fenced(async (step, run, { words, stop }) => {
    const plan = await planOf(step, run);
    if (isRefusal(plan)) return plan;

    confirm(run, plan, words, stop);
    return null;
  }),
};
