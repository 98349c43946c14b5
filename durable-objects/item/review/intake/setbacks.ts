import { read } from "../../../../adapters/platform/database.ts";
import { log } from "../../../../adapters/platform/log.ts";
import { updateReview } from "../../../../adapters/review/examine/reviews.ts";
import { isOpen, withholdOpen } from "../../../../core/review/examine/entries.ts";
import { afterFailure, gravest, taskDeadlines } from "../../../../core/review/intake/lease.ts";
import type { OpenReview, RunFailure } from "../../../../core/review/intake/state.ts";
import { addToDraft, draftReading } from "./drafts.ts";
import {
  cancelReview,
  notePulse,
  openReview,
  readPulses,
  replaceReview,
  sendTask,
  waitForNextRun,
} from "./runs.ts";
import { seal } from "./seal.ts";
import type { WorkStep } from "./step.ts";

/** A budget may last for weeks. An outage may pass in seconds, so only a problem is worth a split. */
async function answersCannotWait(
  step: WorkStep,
  review: OpenReview,
  { cause }: RunFailure,
): Promise<boolean> {
  if (!review.entries.some(({ status }) => status === "staged")) return false;
  if (cause !== "outage" || review.silent) return cause === "budget";

  const { results } = await read(step.db, draftReading(step, review));
  return results.some(
    (result) => result.status === "staged" && result.admitted.problems.length > 0,
  );
}

/** Seals the practices that have an answer. The rest wait as a new review. */
async function splitOffAnswers(
  step: WorkStep,
  review: OpenReview,
  failure: RunFailure,
): Promise<OpenReview> {
  const { origin, silent, version, occasions, eventId, record, fresh, followsChecks } = review;
  const entries = review.entries.filter(isOpen);
  await seal(step, review, withholdOpen(review.entries, failure), failure);

  const kept = { origin, silent, version, occasions, eventId, record, fresh, followsChecks };
  const rest = openReview(step, { ...kept, entries });
  rest.calledModel = review.calledModel;
  return rest;
}

/** Seals the problems found so far. The calls go on, undisturbed, for a new review. */
export async function leaveStalledCalls(step: WorkStep, stalled: OpenReview): Promise<void> {
  const { db, now } = step;
  const detail = "No call to the model has ended for some minutes.";
  const failure = { cause: "outage", reason: "model_outage", detail } as const;
  stalled.changedAt = now;
  if (!(await answersCannotWait(step, stalled, failure))) return;

  const { id, epoch, calls, phase, continues = [] } = stalled;
  const { captureDigest, unexamined } = await read(db, draftReading(step, stalled));
  const rest = await splitOffAnswers(step, stalled, failure);
  Object.assign(rest, { epoch, calls, phase, continues: [...continues, id] });
  addToDraft(step, rest, [], { captureDigest, unexamined });
  step.write(updateReview(db, rest.id, { status: "running", epoch, captureDigest, unexamined }));
}

/** Stops a review that has kept a newer version waiting. The problems that it has found are sealed. */
export async function giveWay(step: WorkStep, outdated: OpenReview): Promise<void> {
  const detail = "A newer version of the work could wait no longer.";
  const failure = { cause: "outage", reason: "replaced", detail } as const;
  const splits = await answersCannotWait(step, outdated, failure);
  replaceReview(step, splits ? await splitOffAnswers(step, outdated, failure) : outdated);
}

/** Ends a run that failed. The review waits for another run, or ends with what it has. */
export async function endRun(
  step: WorkStep,
  ended: OpenReview,
  failure: RunFailure,
): Promise<void> {
  const { cause, reason, detail } = failure;
  log("review.run_failed", { reviewId: ended.id, epoch: ended.epoch, cause, reason });

  const next = afterFailure(ended, failure);
  const answered = ended.entries.some(({ status }) => status === "staged");
  const closedUnderBudget =
    cause === "budget" && step.state.record?.state !== "open" && ended.origin === "event";
  if (!next || (closedUnderBudget && answered)) {
    return seal(step, ended, withholdOpen(ended.entries, failure), failure);
  }
  if (closedUnderBudget) return cancelReview(step, ended, reason, detail);

  const splits = await answersCannotWait(step, ended, failure);
  const review = splits ? await splitOffAnswers(step, ended, failure) : ended;
  const planStands = cause !== "fault";
  review.calls = planStands ? (review.calls?.map(({ failure, ...call }) => call) ?? null) : null;
  review.entries = review.entries.map((entry) =>
    isOpen(entry) ? { ...entry, status: "queued" } : entry,
  );
  review.waitingFor = reason;
  review.waitsForBudget = cause === "budget";
  waitForNextRun(step, review, failure, next, { practices: review.entries });
}

/** Sends silent tasks again under the same epoch, and ends the lease of one that stays silent. */
export async function chaseSilentTasks(step: WorkStep, review: OpenReview): Promise<void> {
  const deadlines = taskDeadlines(review, readPulses(step.local, review));
  const failure = gravest(review.calls?.flatMap((call) => call.failure ?? []) ?? []);
  if (failure && deadlines.length === 0) return endRun(step, review, failure);

  const silent = deadlines.filter(({ silentAt }) => silentAt <= step.now);
  if (silent.some(({ last }) => last)) {
    const detail = "The run stopped answering, and its lease ran out.";
    return endRun(step, review, { cause: "fault", reason: "lease_expired", detail });
  }

  for (const { name, resends } of silent) {
    notePulse(step, review, name, resends + 1);
    sendTask(step, review, name);
  }
}
