import { dailyCapReading } from "../../../../adapters/models/records/budgets.ts";
import { newId } from "../../../../adapters/platform/ids.ts";
import {
  insertReview,
  reviseReview,
  updateReview,
} from "../../../../adapters/review/examine/reviews.ts";
import type { ReviewRow } from "../../../../adapters/review/examine/tables.ts";
import { occasionReasons } from "../../../../core/forges/record.ts";
import { callsPerSandbox } from "../../../../core/platform/task.ts";
import { dayMs } from "../../../../core/platform/time.ts";
import { callTask, captureTask } from "../../../../core/review/examine/run.ts";
import {
  captureName,
  type NextRun,
  type Pulses,
  pulsesFor,
} from "../../../../core/review/intake/lease.ts";
import type { OpenReview, RunFailure } from "../../../../core/review/intake/state.ts";
import { mergeOccasions } from "../../../../core/review/intake/window.ts";
import type { LocalValues, Step } from "../../platform/kind.ts";
import { discardDraft } from "./drafts.ts";
import { resettle } from "./occasions.ts";
import type { WorkStep } from "./step.ts";

/** Renewals stay out of D1. If they are lost, a live task is merely sent again, and ignored. */
export function readPulses(local: LocalValues, review: OpenReview): Pulses {
  return pulsesFor(review, local.get("pulses"));
}

export function notePulse(step: WorkStep, review: OpenReview, name: string, resends = 0): void {
  const pulses = readPulses(step.local, review);
  pulses.tasks[name] = { at: step.now, resends };
  step.local.put("pulses", pulses);
}

/** Sends the capture or one call. A task always goes to the same sandbox, which drops a double. */
export function sendTask(step: WorkStep, review: OpenReview, name: string): void {
  const { id, ...item } = step.item;
  const order = { item, reviewId: review.id, epoch: review.epoch };
  const key = `${review.id}:${review.epoch}:${name}`;

  const call = review.calls?.find((candidate) => candidate.id === name);
  if (!call) {
    step.dispatch(captureTask, { sandbox: `${review.id}/0`, key, payload: order });
    return;
  }

  const { failure, place, ...planned } = call;
  const sandbox = `${review.id}/${Math.floor(place / callsPerSandbox)}`;
  const payload = { ...order, call: planned, origin: review.origin, eventId: review.eventId };
  step.dispatch(callTask, { sandbox, key, payload });
}

export function revise(step: Step<unknown>, reviewId: string, changes: Partial<ReviewRow>): void {
  step.write(...reviseReview(step.db, step.item.workspaceId, reviewId, changes));
}

/** What a review's row says once its run is under way. */
export const running = { status: "running", stopReason: null, stopDetail: null } as const;

/** Starts a run under the review's present epoch, from its plan if one still stands. */
export function startRun(step: WorkStep, review: OpenReview): void {
  Object.assign(review, { at: step.now, progressed: false, waitsForBudget: false });
  review.phase = review.calls ? "calling" : "sent";
  for (const name of review.calls?.map(({ id }) => id) ?? [captureName])
    sendTask(step, review, name);

  if (review.calls) {
    review.waitingFor = null;
    step.write(updateReview(step.db, review.id, running));
  }
}

/** Ends the lease of a review's or a scan's run, and sets the wait before the next. */
export function waitForNextRun(
  step: Step<unknown>,
  run: { id: string; epoch: number },
  { reason, detail }: RunFailure,
  { waitMs, ...spent }: NextRun,
  changes: Partial<ReviewRow> = {},
): void {
  Object.assign(run, spent, { epoch: run.epoch + 1, phase: "waiting", at: step.now + waitMs });
  const queued = { status: "queued", stopReason: reason, stopDetail: detail } as const;
  revise(step, run.id, { ...changes, ...queued, epoch: run.epoch });
}

type ReviewOrder = Pick<
  OpenReview,
  | "origin"
  | "silent"
  | "version"
  | "occasions"
  | "eventId"
  | "record"
  | "entries"
  | "fresh"
  | "followsChecks"
>;

/** The part of a review's row that follows from the item's state. */
export function rowOf({ item }: WorkStep, { id, version, origin, epoch }: OpenReview) {
  const { workspaceId, projectId, id: itemId } = item;
  return { id, workspaceId, projectId, itemId, kind: "review" as const, version, origin, epoch };
}

/** Records a new review as the item's open one. Its first run is not started. */
export function openReview(step: WorkStep, order: ReviewOrder): OpenReview {
  const { db, now } = step;
  const review: OpenReview = {
    ...order,
    id: newId("rev"),
    epoch: 1,
    phase: "waiting",
    at: now,
    draft: { createdAt: now, unexamined: [], captureDigest: null, results: [] },
    calls: null,
    waitingFor: null,
    progressed: false,
    calledModel: false,
    retriesSpent: 0,
    setbacks: 0,
    changedAt: now,
    waitsForBudget: false,
  };

  const row = { ...rowOf(step, review), status: "queued" as const, createdAt: now };
  step.write(...insertReview(db, row, order.entries));
  step.state.review = review;
  return review;
}

/** Ends a review with no observation. Raising the epoch refuses whatever its run still sends. */
export function cancelReview(
  step: WorkStep,
  review: OpenReview,
  reason: string,
  detail: string,
): void {
  const practices = review.entries.map((entry) =>
    entry.status === "withheld"
      ? entry
      : { ...entry, status: "withheld" as const, reason, detail, observationId: null },
  );
  const stop = { stopReason: reason, stopDetail: detail, endedAt: step.now };

  discardDraft(step, review);
  revise(step, review.id, { ...stop, practices, status: "cancelled", epoch: review.epoch + 1 });
  step.state.review = null;
}

/** Ends a review whose record retention or an erasure has taken. */
export function endWithoutRecord(step: WorkStep, review: OpenReview): void {
  const reason = "occasion_evidence_unavailable";
  cancelReview(step, review, reason, occasionReasons[reason]);
  resettle(step, review.id, { status: "withheld", reason });
}

/** Stops a review of an older version. Its occasions join the open window, so nothing is skipped. */
export function replaceReview(step: WorkStep, review: OpenReview): void {
  cancelReview(step, review, "replaced", "A newer version of the work arrived first.");

  const { window } = step.state;
  if (!window) return;
  window.occasions = mergeOccasions([...review.occasions, ...window.occasions]);
  window.blocked = false;
  resettle(step, review.id, { status: "waiting", reason: "quiet_window", reviewId: null });
}

/** A review that waits looks again this often, since an admin may have raised the cap. */
const recheckMs = 60_000;

/** Counts a review against its item's reviews of the day, once, or says that there is no room. */
export async function spendDailyReview(
  step: WorkStep,
  review: OpenReview,
): Promise<RunFailure | null> {
  const { db, item, state, now } = step;
  if (review.calledModel) return null;

  state.calledModelAt = state.calledModelAt.filter((at) => at > now - dayMs);
  const cap = await step.settings(dailyCapReading(db, item.workspaceId));
  if (state.calledModelAt.length >= cap) {
    const detail = `This item has had its ${cap} reviews by a model within a day.`;
    return { cause: "budget", reason: "daily_review_cap", detail, retryAfterMs: recheckMs };
  }

  state.calledModelAt.push(now);
  review.calledModel = true;
  return null;
}

/** Starts the next run of a review whose wait is over, unless its calls still have no room. */
export async function resumeReview(step: WorkStep, review: OpenReview): Promise<void> {
  if (review.calls && (await spendDailyReview(step, review))) review.at = step.now + recheckMs;
  else startRun(step, review);
}
