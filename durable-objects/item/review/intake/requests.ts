import { dailyCapReading } from "../../../../adapters/models/records/budgets.ts";
import { combined } from "../../../../adapters/platform/database.ts";
import { workspaceReading } from "../../../../adapters/platform/workspaces.ts";
import {
  reviewPolicy,
  reviewPolicyReading,
} from "../../../../adapters/review/practices/practices.ts";
import {
  type OccasionReason,
  occasionReasons,
  type WorkRecord,
} from "../../../../core/forges/record.ts";
import { type Refusal, refuse } from "../../../../core/platform/api/refusal.ts";
import { workLimits } from "../../../../core/platform/limits.ts";
import { hourMs } from "../../../../core/platform/time.ts";
import { isOpen } from "../../../../core/review/examine/entries.ts";
import { takeChange, versionOf } from "../../../../core/review/intake/ordering.ts";
import {
  entryOfUnusable,
  originOf,
  selectPractices,
} from "../../../../core/review/intake/selection.ts";
import {
  type OpenReview,
  type RequestOutcome,
  type ReviewRequest,
  withReported,
} from "../../../../core/review/intake/state.ts";
import type { WindowSettings } from "../../../../core/review/intake/window.ts";
import { checkScope } from "../../../../core/review/practices/scope.ts";
import { type Moment, offer, settleWaiting, withhold } from "./occasions.ts";
import { openReview, replaceReview, revise, startRun } from "./runs.ts";
import type { WorkStep } from "./step.ts";

/** The readiness edge: starts a review of the closed window's occasions, or says why it does not. */
export async function reachEdge(step: WorkStep): Promise<OccasionReason | null> {
  const { db, item, state } = step;
  const { window, record } = state;
  if (!window || !record) return null;

  if (state.review) {
    window.blocked = true;
    settleWaiting(step, { status: "waiting", reason: "review_in_progress" });
    return "review_in_progress";
  }

  const { occasions, newestEventId } = window;
  const origin = originOf(occasions);
  const named = occasions.flatMap(({ request }) => request?.practices ?? []);
  // The cap rides along, so that the plan finds it remembered.
  const readings = [
    reviewPolicyReading(db, item.workspaceId, item.projectId, named),
    dailyCapReading(db, item.workspaceId),
  ] as const;
  const { practices, scope } = await step.settings(combined(readings, ([policy]) => policy));
  const selection = selectPractices(
    practices,
    withReported(record, state),
    occasions,
    state.awaitingChecks,
  );
  const decision = checkScope(scope, record, origin);
  state.window = null;

  if (!decision.reviewed || selection.entries.length === 0) {
    const reason = decision.reviewed ? "no_practice_selected" : decision.reason;
    settleWaiting(step, { status: "withheld", reason });
    return reason;
  }

  const review = openReview(step, {
    ...selection,
    origin,
    occasions,
    silent: occasions.every(({ request }) => request?.silent),
    version: versionOf(record),
    eventId: newestEventId,
    record: window.record,
  });
  settleWaiting(step, { status: "reviewed", reason: null, reviewId: review.id });
  startRun(step, review);
  return null;
}

/** Chooses an open review's practices as they stand now. Those that have ended stay. */
export async function reselect(
  step: WorkStep,
  review: OpenReview,
  record: WorkRecord,
  unusable: string[],
): Promise<void> {
  const { db, item, state } = step;
  const named = review.occasions.flatMap(({ request }) => request?.practices ?? []);
  const { practices } = await reviewPolicy(db, item.workspaceId, item.projectId, named);
  const selection = selectPractices(practices, record, review.occasions, state.awaitingChecks);

  const ended = review.entries.filter((entry) => !isOpen(entry));
  const added = [...selection.entries, ...unusable.map(entryOfUnusable)].filter(
    ({ practice }) => !ended.some((entry) => entry.practice === practice),
  );
  Object.assign(review, selection, { entries: [...added, ...ended] });
  revise(step, review.id, { practices: review.entries });
}

/** Puts a request in the window, which then closes at once. */
export function takeRequest(
  step: WorkStep,
  request: ReviewRequest,
  moment: Moment,
  settings: WindowSettings,
): Refusal | null {
  const { state, now } = step;
  state.requestedAt = state.requestedAt.filter((at) => at > now - hourMs);
  const [oldest = now] = state.requestedAt;
  if (state.requestedAt.length >= workLimits.requestsPerHour) {
    withhold(step, "requested", moment, "rate_limited");
    const facts = { retryAfterSeconds: (oldest + hourMs - now) / 1000 };
    return refuse("rate_limited", "rate_limited", occasionReasons.rate_limited, facts);
  }

  if (request.record) {
    const { record, formerHeads, formerPeople } = takeChange(state, "updated", {
      record: request.record,
    });
    Object.assign(state, { record, formerHeads, formerPeople });
    step.describe({ title: record.title, url: record.url });
  }
  if (!state.record) {
    const reason = "occasion_evidence_unavailable";
    withhold(step, "requested", moment, reason);
    return refuse("gone", reason, "Assay holds no record of this work.");
  }

  const { origin, practices, force = false } = request;
  const silent = origin === "backfill" || request.silent === true;
  const occasion = {
    name: "requested",
    fresh: force,
    request: { origin, practices, silent },
  } as const;
  state.requestedAt.push(now);
  offer(step, occasion, moment, state.record, settings);

  const outdated = state.review?.version !== versionOf(state.record);
  if (state.review?.phase === "waiting" && outdated) replaceReview(step, state.review);
  return null;
}

export async function requestReview(
  step: WorkStep,
  request: ReviewRequest,
): Promise<RequestOutcome | Refusal> {
  const { record, by, ...logged } = request;
  const moment = { eventId: step.log("requested", logged, by), receivedAt: step.now };
  const settings = await step.settings(workspaceReading(step.db, step.item.workspaceId));

  const refusal = takeRequest(step, request, moment, settings);
  if (refusal) return refusal;

  const reason = await reachEdge(step);
  return {
    itemId: step.item.id,
    reviewId: reason ? null : (step.state.review?.id ?? null),
    reason,
  };
}
