import { dailyReviewCap } from "../../../../adapters/models/records/budgets.ts";
import { dayMs } from "../../../../core/platform/time.ts";
import type { OpenReview, RunFailure } from "../../../../core/review/intake/state.ts";
import { startRun } from "./runs.ts";
import type { WorkStep } from "./step.ts";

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
  const cap = await dailyReviewCap(db, item.workspaceId);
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
