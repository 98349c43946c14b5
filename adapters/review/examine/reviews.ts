import { and, desc, eq, isNull, type SQL, sql } from "drizzle-orm";
import type { Page, PageQuery } from "../../../core/platform/api/shapes.ts";
import type { Outcome } from "../../../core/review/examine/observation.ts";
import type { PracticeResult, ReviewStatus } from "../../../core/review/examine/review.ts";
import {
  among,
  type Database,
  equalIfGiven,
  findOwned,
  ownedBy,
  readPage,
  type Statement,
} from "../../platform/database.ts";
import { type ItemEventRow, itemEvents, items } from "../../platform/tables.ts";
import {
  type ObservationRow,
  observations,
  type ReviewRow,
  reviewStages,
  reviews,
} from "./tables.ts";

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

export async function loadStagedResults(db: Database, reviewId: string): Promise<PracticeResult[]> {
  const stages = await db
    .select({ results: reviewStages.results })
    .from(reviewStages)
    .where(eq(reviewStages.reviewId, reviewId));
  return stages.flatMap(({ results }) => results);
}

/** By ids taken from a row of the caller's own workspace. Retention may have removed some. */
export async function loadObservations(db: Database, ids: string[]): Promise<ObservationRow[]> {
  if (ids.length === 0) return [];
  return db.select().from(observations).where(among(observations.id, ids));
}

export function answerIdsOf({ practices }: ReviewRow): string[] {
  return practices.flatMap(({ observationId }) => observationId ?? []);
}

/** A review's answers, its own and those that it reused. Empty until the seal. */
export function observationsOf(db: Database, review: ReviewRow): Promise<ObservationRow[]> {
  return loadObservations(db, review.sealedAt === null ? [] : answerIdsOf(review));
}

/** The outcome and the count of problems of each answer to these reviews, by its id. */
export async function outcomesOf(
  db: Database,
  rows: ReviewRow[],
): Promise<Map<string, { outcome: Outcome; problems: number }>> {
  const { id, outcome } = observations;
  const answers = await db
    .select({ id, outcome, problems: sql<number>`json_array_length(${observations.problems})` })
    .from(observations)
    .where(among(id, rows.flatMap(answerIdsOf)));
  return new Map(answers.map((answer) => [answer.id, answer]));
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

/** Only a scan's observations have a path. */
export function visibleObservations(withScans: boolean): SQL | undefined {
  return withScans ? undefined : sql`${observations.path} = ''`;
}

export function pageOfObservations(
  db: Database,
  workspaceId: string,
  withScans: boolean,
  query: PageQuery & { item?: string; review?: string; practice?: string; outcome?: Outcome },
): Promise<Page<ObservationRow>> {
  const where = and(
    visibleObservations(withScans),
    ownedBy(observations.workspaceId, workspaceId, query.item ?? query.review),
    equalIfGiven(observations.itemId, query.item),
    equalIfGiven(observations.reviewId, query.review),
    equalIfGiven(observations.practice, query.practice),
    equalIfGiven(observations.outcome, query.outcome),
  );
  return readPage(db, observations, { where, by: ["id"] }, query);
}

/** An item's newest events and its newest review, in one round trip. */
export async function latestOn(
  db: Database,
  itemId: string,
  events: number,
): Promise<{ logged: ItemEventRow[]; review: ReviewRow | undefined }> {
  const [logged, [review]] = await db.batch([
    db
      .select()
      .from(itemEvents)
      .where(eq(itemEvents.itemId, itemId))
      .orderBy(desc(itemEvents.sequence))
      .limit(events),
    db.select().from(reviews).where(eq(reviews.itemId, itemId)).orderBy(desc(reviews.id)).limit(1),
  ]);
  return { logged, review };
}

/** The event that a review's item is reviewing. It outlasts a split of the review, and not an erasure. */
export async function occasionOf(db: Database, reviewId: string): Promise<string | null> {
  const row = await db
    .select({ eventId: sql<string | null>`${items.state} ->> '$.review.eventId'` })
    .from(reviews)
    .innerJoin(items, eq(items.id, reviews.itemId))
    .where(eq(reviews.id, reviewId))
    .get();
  return row?.eventId ?? null;
}
