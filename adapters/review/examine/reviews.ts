import { and, desc, eq, isNull } from "drizzle-orm";
import type { Page, PageQuery } from "../../../core/platform/api/shapes.ts";
import type { PracticeResult, ReviewStatus } from "../../../core/review/examine/review.ts";
import {
  type Database,
  equalIfGiven,
  findOwned,
  ownedBy,
  type Reading,
  reading,
  readPage,
  type Statement,
} from "../../platform/database.ts";
import { type ReviewRow, reviewStages, reviews } from "./tables.ts";

export function findReview(
  db: Database,
  workspaceId: string,
  id: string,
): Promise<ReviewRow | undefined> {
  return findOwned(db, reviews, workspaceId, id);
}

export function updateReview(db: Database, id: string, changes: Partial<ReviewRow>): Statement {
  return db.update(reviews).set(changes).where(eq(reviews.id, id));
}

/** Ends a review that its seal left running. One that has ended stays as it is. */
export function closeReview(
  db: Database,
  id: string,
  ending: Pick<ReviewRow, "status" | "stopReason">,
  now: number,
): Statement {
  return db
    .update(reviews)
    .set({ status: ending.status, stopReason: ending.stopReason, endedAt: now })
    .where(and(eq(reviews.id, id), isNull(reviews.endedAt)));
}

export function reviewReading(db: Database, id: string): Reading<ReviewRow | undefined> {
  return reading([db.select().from(reviews).where(eq(reviews.id, id))], ([[review]]) => review);
}

export function stagedReading(db: Database, reviewId: string): Reading<PracticeResult[]> {
  const stages = db
    .select({ results: reviewStages.results })
    .from(reviewStages)
    .where(eq(reviewStages.reviewId, reviewId));
  return reading([stages], ([rows]) => rows.flatMap(({ results }) => results));
}

export function pageOfReviews(
  db: Database,
  workspaceId: string,
  query: PageQuery & { item?: string; status?: ReviewStatus },
): Promise<Page<ReviewRow>> {
  const where = and(
    ownedBy(reviews.workspaceId, workspaceId, query.item),
    equalIfGiven(reviews.itemId, query.item),
    equalIfGiven(reviews.status, query.status),
  );
  return readPage(db, reviews, { where, by: ["id"] }, query);
}

export function newestReview(db: Database, itemId: string): Promise<ReviewRow | undefined> {
  const ofItem = eq(reviews.itemId, itemId);
  return db.select().from(reviews).where(ofItem).orderBy(desc(reviews.id)).limit(1).get();
}
