import { eq } from "drizzle-orm";
import { updateReview } from "../../../../adapters/review/examine/reviews.ts";
import { reviewStages } from "../../../../adapters/review/examine/tables.ts";
import type { OpenReview } from "../../../../core/review/intake/state.ts";
import { mergeOccasions } from "../../../../core/review/intake/window.ts";
import { resettle } from "./occasions.ts";
import type { WorkStep } from "./step.ts";

/** Ends a review with no observation. Raising the epoch refuses whatever its run still sends. */
export function cancelReview(
  step: WorkStep,
  review: OpenReview,
  reason: string,
  detail: string,
): void {
  const { db, now } = step;
  const practices = review.entries.map((entry) =>
    entry.status === "withheld"
      ? entry
      : { ...entry, status: "withheld" as const, reason, detail, observationId: null },
  );
  const stop = { stopReason: reason, stopDetail: detail, endedAt: now };

  step.write(
    db.delete(reviewStages).where(eq(reviewStages.reviewId, review.id)),
    updateReview(db, review.id, {
      ...stop,
      practices,
      status: "cancelled",
      epoch: review.epoch + 1,
    }),
  );
  step.state.review = null;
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
