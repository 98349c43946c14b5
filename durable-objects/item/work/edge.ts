import { reviewPolicy } from "../../../adapters/records/practices/practices.ts";
import { checkScope } from "../../../core/practices/scope.ts";
import { versionOf } from "../../../core/work/ordering.ts";
import type { OccasionReason } from "../../../core/work/reasons.ts";
import { originOf, selectPractices } from "../../../core/work/selection.ts";
import { settleWaiting, type WorkTurn } from "./occasions.ts";
import { openReview, startRun } from "./runs.ts";

/** The readiness edge: starts a review of the closed window's occasions, or says why it does not. */
export async function reachEdge(turn: WorkTurn): Promise<OccasionReason | null> {
  const { db, item, state } = turn;
  const { window, record } = state;
  if (!window || !record) return null;

  if (state.review) {
    window.blocked = true;
    settleWaiting(turn, { status: "waiting", reason: "review_in_progress" });
    return "review_in_progress";
  }

  const { occasions, newestEventId } = window;
  const origin = originOf(occasions);
  const named = occasions.flatMap(({ request }) => request?.practices ?? []);
  const { practices, scope } = await reviewPolicy(db, item.workspaceId, item.projectId, named);
  const selection = selectPractices(practices, record, occasions, state.awaitingChecks);
  const decision = checkScope(scope, record, origin);
  state.window = null;

  if (!decision.reviewed || selection.entries.length === 0) {
    const reason = decision.reviewed ? "no_practice_selected" : decision.reason;
    settleWaiting(turn, { status: "withheld", reason });
    return reason;
  }

  const review = openReview(turn, {
    ...selection,
    origin,
    occasions,
    silent: occasions.every(({ request }) => request?.silent),
    version: versionOf(record),
    eventId: newestEventId,
  });
  settleWaiting(turn, { status: "reviewed", reason: null, reviewId: review.id });
  startRun(turn, review);
  return null;
}
