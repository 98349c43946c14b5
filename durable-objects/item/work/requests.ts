import { loadWorkspace } from "../../../adapters/records/workspaces/workspaces.ts";
import { type Refusal, refuse } from "../../../core/api/refusal.ts";
import { workLimits } from "../../../core/limits/work.ts";
import type { RequestOutcome, ReviewRequest } from "../../../core/work/commands.ts";
import { takeChange, versionOf } from "../../../core/work/ordering.ts";
import { occasionReasons } from "../../../core/work/reasons.ts";
import type { WindowSettings } from "../../../core/work/window.ts";
import { replaceReview } from "./cancel.ts";
import { reachEdge } from "./edge.ts";
import { type Moment, offer, type WorkTurn, withhold } from "./occasions.ts";

const hourMs = 3_600_000;

/** Puts a request in the window, which then closes at once. */
export function takeRequest(
  turn: WorkTurn,
  request: ReviewRequest,
  moment: Moment,
  settings: WindowSettings,
): Refusal | null {
  const { state, now } = turn;
  state.requestedAt = state.requestedAt.filter((at) => at > now - hourMs);
  const [oldest = now] = state.requestedAt;
  if (state.requestedAt.length >= workLimits.requestsPerHour) {
    withhold(turn, "requested", moment, "rate_limited");
    const facts = { retryAfterSeconds: (oldest + hourMs - now) / 1000 };
    return refuse("rate_limited", "rate_limited", occasionReasons.rate_limited, facts);
  }

  if (request.record) {
    const { record, formerHeads } = takeChange(state, "updated", { record: request.record });
    Object.assign(state, { record, formerHeads });
    turn.describe({ title: record.title, url: record.url });
  }
  if (!state.record) {
    const reason = "occasion_evidence_unavailable";
    withhold(turn, "requested", moment, reason);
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
  offer(turn, occasion, moment, state.record, settings);

  const outdated = state.review?.version !== versionOf(state.record);
  if (state.review?.phase === "waiting" && outdated) replaceReview(turn, state.review);
  return null;
}

export async function requestReview(
  turn: WorkTurn,
  request: ReviewRequest,
): Promise<RequestOutcome | Refusal> {
  const { record, by, ...logged } = request;
  const moment = { eventId: turn.log("requested", logged, by), receivedAt: turn.now };
  const settings = await loadWorkspace(turn.db, turn.item.workspaceId);

  const refusal = takeRequest(turn, request, moment, settings);
  if (refusal) return refusal;

  const reason = await reachEdge(turn);
  return {
    itemId: turn.item.id,
    reviewId: reason ? null : (turn.state.review?.id ?? null),
    reason,
  };
}
