import { and, desc, eq, sql } from "drizzle-orm";
import type { ReviewStatus } from "../../../core/review/examine/review.ts";
import { stateOf } from "../../../core/review/feedback/feedback.ts";
import { isOut } from "../../../core/review/feedback/problems.ts";
import type { Disposal } from "../../../core/review/feedback/replies/wording.ts";
import { standsFor } from "../../forges/items.ts";
import { occasions } from "../../forges/tables.ts";
import type { Database } from "../../platform/database.ts";
import { listedPractices } from "../examine/rosters.ts";
import { reviews } from "../examine/tables.ts";
import { compositions, type FeedbackRow, feedback } from "./tables.ts";

/** An event that there was nothing to do about is news only where there is no other. */
const idle = sql`${occasions.reviewId} is null and ${occasions.reason} in ('no_practice_selected', 'already_current', 'checks_pending', 'replaced')`;

/** An item's pieces on the work. Private feedback is never among them. */
export function piecesOnWork(db: Database, itemId: string): Promise<FeedbackRow[]> {
  const onWork = and(eq(feedback.itemId, itemId), eq(feedback.destination, "on_work"));
  return db.select().from(feedback).where(onWork).orderBy(feedback.number);
}

/** What came of one event of an item, or of its newest. `waiting` says that more will. */
export async function disposalOf(
  db: Database,
  itemId: string,
  eventId?: string,
): Promise<Omit<Disposal, "url"> & { waiting: boolean }> {
  const [[found], pieces] = await Promise.all([
    db
      .select({
        status: occasions.status,
        reason: occasions.reason,
        version: reviews.version,
        reviewStatus: sql<ReviewStatus | null>`${reviews.status}`.as("review_status"),
        practices: listedPractices,
        endedAt: reviews.endedAt,
        quiet: compositions.quiet,
      })
      .from(occasions)
      .leftJoin(reviews, eq(reviews.id, occasions.reviewId))
      .leftJoin(compositions, eq(compositions.reviewId, occasions.reviewId))
      .where(
        and(eq(occasions.itemId, itemId), eventId === undefined ? undefined : standsFor([eventId])),
      )
      .orderBy(idle, desc(occasions.id))
      .limit(1),
    piecesOnWork(db, itemId),
  ]);
  const { version, reviewStatus: status, practices = [], endedAt } = found ?? {};
  const review = status ? { version: version ?? "", status, practices } : null;
  return {
    reason: found?.reason ?? null,
    review,
    quiet: found?.quiet ?? [],
    open: pieces.filter((piece) => isOut(piece) && stateOf(piece) === "open").length,
    waiting: !found || found.status === "waiting" || (review !== null && endedAt === null),
  };
}
