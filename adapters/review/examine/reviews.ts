import { and, desc, eq, getTableColumns, isNull, sql } from "drizzle-orm";
import type { Page, PageQuery } from "../../../core/platform/api/shapes.ts";
import type {
  ListedPractice,
  PracticeResult,
  ReviewStatus,
} from "../../../core/review/examine/review.ts";
import {
  type Database,
  equalIfGiven,
  ownedBy,
  type Reading,
  reading,
  readPage,
  type Statement,
} from "../../platform/database.ts";
import { listedPractices, storePractices } from "./rosters.ts";
import { type ReviewRow, reviewStages, reviews } from "./tables.ts";

/** What to select for a `ReviewRow`. */
export const reviewColumns = { ...getTableColumns(reviews), practices: listedPractices };

/** Written out, so that SQLite sees that the partial index serves. */
export const incomplete = sql`${reviews.status} <> 'complete'`;

export function findReview(
  db: Database,
  workspaceId: string,
  id: string,
): Promise<ReviewRow | undefined> {
  const own = and(eq(reviews.id, id), eq(reviews.workspaceId, workspaceId));
  return db.select(reviewColumns).from(reviews).where(own).get();
}

export function insertReview(
  db: Database,
  row: Omit<typeof reviews.$inferInsert, "practices">,
  entries: ListedPractice[],
): Statement[] {
  const { practices, roster } = storePractices(db, row.workspaceId, entries);
  return [roster, db.insert(reviews).values({ ...row, practices })];
}

export function updateReview(
  db: Database,
  id: string,
  changes: Partial<Omit<ReviewRow, "practices">>,
): Statement {
  return db.update(reviews).set(changes).where(eq(reviews.id, id));
}

/** An update that may also say how the review's practices stand. */
export function reviseReview(
  db: Database,
  workspaceId: string,
  id: string,
  { practices: entries, ...changes }: Partial<ReviewRow>,
): Statement[] {
  if (!entries) return [updateReview(db, id, changes)];

  const { practices, roster } = storePractices(db, workspaceId, entries);
  return [
    roster,
    db
      .update(reviews)
      .set({ ...changes, practices })
      .where(eq(reviews.id, id)),
  ];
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
  return reading(
    [db.select(reviewColumns).from(reviews).where(eq(reviews.id, id))],
    ([[review]]) => review,
  );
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
    query.status && query.status !== "complete" ? incomplete : undefined,
  );
  return readPage<typeof reviews, ReviewRow>(
    db,
    reviews,
    { where, by: ["id"], selected: reviewColumns },
    query,
  );
}

export function newestReview(db: Database, itemId: string): Promise<ReviewRow | undefined> {
  const ofItem = eq(reviews.itemId, itemId);
  return db
    .select(reviewColumns)
    .from(reviews)
    .where(ofItem)
    .orderBy(desc(reviews.id))
    .limit(1)
    .get();
}
