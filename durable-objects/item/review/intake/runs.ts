import { newId } from "../../../../adapters/platform/ids.ts";
import { updateReview } from "../../../../adapters/review/examine/reviews.ts";
import { reviews } from "../../../../adapters/review/examine/tables.ts";
import { callsPerSandbox } from "../../../../core/platform/task.ts";
import { callTask, captureTask } from "../../../../core/review/examine/run.ts";
import type { NextRun } from "../../../../core/review/intake/lease.ts";
import { captureName, type Pulses, pulsesFor } from "../../../../core/review/intake/lease.ts";
import type { OpenReview, RunFailure } from "../../../../core/review/intake/state.ts";
import type { LocalValues, Step } from "../../platform/kind.ts";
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
  const payload = { ...order, call: planned, origin: review.origin };
  step.dispatch(callTask, { sandbox, key, payload });
}

/** Starts a run under the review's present epoch, from its plan if one still stands. */
export function startRun(step: WorkStep, review: OpenReview): void {
  Object.assign(review, { at: step.now, progressed: false, waitsForBudget: false });
  review.phase = review.calls ? "calling" : "sent";
  for (const name of review.calls?.map(({ id }) => id) ?? [captureName])
    sendTask(step, review, name);

  if (review.calls) {
    review.waitingFor = null;
    const running = { status: "running", stopReason: null, stopDetail: null } as const;
    step.write(updateReview(step.db, review.id, running));
  }
}

/** Ends the lease of a review's or a scan's run, and sets the wait before the next. */
export function waitForNextRun(
  step: Step<unknown>,
  run: { id: string; epoch: number },
  { reason, detail }: RunFailure,
  { waitMs, ...spent }: NextRun,
  changes: Parameters<typeof updateReview>[2] = {},
): void {
  Object.assign(run, spent, { epoch: run.epoch + 1, phase: "waiting", at: step.now + waitMs });
  const queued = { status: "queued", stopReason: reason, stopDetail: detail } as const;
  step.write(updateReview(step.db, run.id, { ...changes, ...queued, epoch: run.epoch }));
}

type ReviewOrder = Pick<
  OpenReview,
  "origin" | "silent" | "version" | "occasions" | "eventId" | "entries" | "fresh" | "followsChecks"
>;

/** Records a new review as the item's open one. Its first run is not started. */
export function openReview(step: WorkStep, order: ReviewOrder): OpenReview {
  const { db, item, now } = step;
  const review: OpenReview = {
    ...order,
    id: newId("rev"),
    epoch: 1,
    phase: "waiting",
    at: now,
    calls: null,
    waitingFor: null,
    progressed: false,
    calledModel: false,
    retriesSpent: 0,
    setbacks: 0,
    changedAt: now,
    waitsForBudget: false,
  };

  step.write(
    db.insert(reviews).values({
      id: review.id,
      workspaceId: item.workspaceId,
      projectId: item.projectId,
      itemId: item.id,
      kind: "review",
      version: order.version,
      origin: order.origin,
      status: "queued",
      epoch: review.epoch,
      practices: order.entries,
      createdAt: now,
    }),
  );
  step.state.review = review;
  return review;
}
