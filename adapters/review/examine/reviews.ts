import { and, eq, isNull } from "drizzle-orm";
import type { PracticeResult } from "../../../core/review/examine/review.ts";
import { among, type Database, type Statement } from "../../platform/database.ts";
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
  return db
    .select()
    .from(reviews)
    .where(and(eq(reviews.id, id), eq(reviews.workspaceId, workspaceId)))
    .get();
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

/** A review's answers, its own and those that it reused. Empty until the seal. */
export function observationsOf(db: Database, review: ReviewRow): Promise<ObservationRow[]> {
  const entries = review.sealedAt === null ? [] : review.practices;
  return loadObservations(
    db,
    entries.flatMap(({ observationId }) => observationId ?? []),
  );
}
