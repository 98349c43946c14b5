import { workLimits } from "../../platform/limits.ts";
import { backoffMs, dayMs, minuteMs } from "../../platform/time.ts";
import { renewEveryMs } from "../examine/run.ts";
import type { OpenReview, QuietWindow, RunFailure } from "./state.ts";

const silenceMs = 3 * renewEveryMs;
const resendsBeforeExpiry = 3;
const stalledMs = 3 * minuteMs;
const longestOutageMs = workLimits.outageDays * dayMs;
const retry = { firstMs: 500, longestMs: 5 * minuteMs };

/** The name under which the capture renews. Calls renew under their ids. */
export const captureName = "";

/** When each task of one run was last heard from or sent again, and how often it was since. */
export interface Pulses {
  reviewId: string;
  epoch: number;
  tasks: Record<string, { at: number; resends: number }>;
}

export function pulsesFor(review: OpenReview, stored: Pulses | undefined): Pulses {
  const current = stored?.reviewId === review.id && stored.epoch === review.epoch;
  return current ? stored : { reviewId: review.id, epoch: review.epoch, tasks: {} };
}

interface TaskDeadline {
  name: string;
  silentAt: number;
  resends: number;
  /** Whether silence now ends the lease, rather than sending the task once more. */
  last: boolean;
}

/** Each sending waits twice as long as the last, so a backlog in the queue is not taken for a loss. */
export function taskDeadlines(review: OpenReview, pulses: Pulses): TaskDeadline[] {
  if (review.phase === "waiting") return [];

  const names = review.calls?.flatMap((call) => (call.failure ? [] : call.id)) ?? [captureName];
  return names.map((name) => {
    const { at, resends } = pulses.tasks[name] ?? { at: review.at, resends: 0 };
    const last = resends >= resendsBeforeExpiry;
    return { name, silentAt: at + backoffMs(resends, { firstMs: silenceMs }), resends, last };
  });
}

export function reviewDueAt(review: OpenReview, pulses: Pulses): number {
  if (review.phase === "waiting") return review.at;

  // With only failed calls left the run ends, in a step after the one that staged the last answer.
  const deadlines = taskDeadlines(review, pulses).map(({ silentAt }) => silentAt);
  return deadlines.length === 0 ? review.changedAt + 1 : Math.min(...deadlines);
}

/**
 * Whether a call that is alive has waited long enough for the answers so far to go on without it.
 * One that was just sent again has not had its chance, and whoever made a request wants it whole.
 */
export function isStalled(review: OpenReview, pulses: Pulses, name: string, now: number): boolean {
  const waitedMs = now - Math.max(review.at, review.changedAt);
  return review.origin === "event" && pulses.tasks[name]?.resends === 0 && waitedMs >= stalledMs;
}

/** Whether a task of the review's present run has begun. */
export function isWorking({ phase }: OpenReview, { tasks }: Pulses): boolean {
  return phase === "sent" ? tasks[captureName]?.resends === 0 : phase !== "waiting";
}

/** When a review of an older version gives way to the window behind it, finished or not. */
export function givesWayAt(review: OpenReview, { closesAt, firstEventAt }: QuietWindow): number {
  const graceMs = review.phase === "waiting" ? 0 : workLimits.outdatedReviewMs;
  return Math.max(closesAt, firstEventAt + graceMs);
}

const gravestFirst: RunFailure["cause"][] = ["permanent", "fault", "budget", "outage"];

export function gravest(failures: RunFailure[]): RunFailure | undefined {
  const rank = ({ cause }: RunFailure): number => gravestFirst.indexOf(cause);
  return failures.toSorted((a, b) => rank(a) - rank(b))[0];
}

export interface NextRun {
  retriesSpent: number;
  setbacks: number;
  outageSince: number | null;
  waitMs: number;
}

/** What follows a run that failed: another, after a wait, or null when the review must end. */
export function afterFailure(
  review: Pick<OpenReview, "retriesSpent" | "setbacks" | "progressed" | "at" | "outageSince">,
  failure: RunFailure,
): NextRun | null {
  const spends = failure.cause === "fault" && !review.progressed;
  const retriesSpent = review.retriesSpent + (spends ? 1 : 0);
  if (failure.cause === "permanent" || retriesSpent > workLimits.reviewRetries) return null;

  // A provider that fails on one input alone looks like an outage that never passes.
  const since = (review.progressed ? null : review.outageSince) ?? review.at;
  const outageSince = failure.cause === "outage" ? since : null;
  if (outageSince !== null && review.at - outageSince >= longestOutageMs) return null;

  const setbacks = review.progressed ? 0 : review.setbacks;
  const waitMs = Math.max(backoffMs(setbacks, retry), failure.retryAfterMs ?? 0);
  return { retriesSpent, setbacks: setbacks + 1, outageSince, waitMs };
}
