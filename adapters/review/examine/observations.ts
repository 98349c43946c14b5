import { and, desc, eq, lt, type SQL, sql } from "drizzle-orm";
import { type Page, type PageQuery, writeCursor } from "../../../core/platform/api/shapes.ts";
import type { Outcome } from "../../../core/review/examine/observation.ts";
import {
  among,
  type Database,
  equalIfGiven,
  insertRows,
  ownedBy,
  type Reading,
  read,
  reading,
  type Statement,
  type Stores,
} from "../../platform/database.ts";
import { newestFirst } from "../../platform/ids.ts";
import { briefsIn, mayHold, type Sought, storePacks, unpack } from "./packs.ts";
import { searchPacks } from "./spans.ts";
import {
  type ObservationRow,
  observationPacks,
  observations,
  type ReviewRow,
  reviews,
} from "./tables.ts";

// An observation is in a row of its own or in a pack. Each reader here looks at both in one batch,
// so it sees one that is being moved exactly once.

/** Stores what goes to R2, and gives the statements that make the observations real. */
export async function storeObservations(
  { env, db }: Stores,
  rows: ObservationRow[],
): Promise<Statement[]> {
  return insertRows(db, observationPacks, await storePacks(env, rows));
}

/** Oldest first, by ids taken from a row of the caller's own workspace. Retention may have removed some. */
export function loadObservations(stores: Stores, ids: string[]): Promise<ObservationRow[]> {
  return read(stores.db, observationsReading(stores, ids));
}

export function observationsReading({ env, db }: Stores, ids: string[]): Reading<ObservationRow[]> {
  if (ids.length === 0) return reading([], () => []);

  return reading(
    [
      db.select().from(observations).where(among(observations.id, ids)),
      db.select().from(observationPacks).where(mayHold(ids)),
    ],
    async ([rows, packs]) =>
      [...rows, ...(await unpack(env, packs, ids))].sort(newestFirst).reverse(),
  );
}

/** Another workspace's reads as one that does not exist. */
export async function findObservation(
  stores: Stores,
  workspaceId: string,
  id: string,
): Promise<ObservationRow | undefined> {
  return (await loadObservations(stores, [id])).find((row) => row.workspaceId === workspaceId);
}

export function answerIdsOf({ practices }: ReviewRow): string[] {
  return practices.flatMap(({ observationId }) => observationId ?? []);
}

/** A review's answers, its own and those that it reused. Empty until the seal. */
export function observationsOf(stores: Stores, review: ReviewRow): Promise<ObservationRow[]> {
  return loadObservations(stores, review.sealedAt === null ? [] : answerIdsOf(review));
}

/** The outcome and the count of problems of each answer to these reviews, by its id. */
export async function outcomesOf(
  db: Database,
  rows: ReviewRow[],
): Promise<Map<string, { outcome: Outcome; problems: number }>> {
  const { id, outcome } = observations;
  const ids = rows.flatMap(answerIdsOf);
  const problems = sql<number>`json_array_length(${observations.problems})`;
  const [said, packs] = await db.batch([
    db.select({ id, outcome, problems }).from(observations).where(among(id, ids)),
    db.select().from(observationPacks).where(mayHold(ids)),
  ]);
  return new Map([...said, ...packs.flatMap(briefsIn)].map((answer) => [answer.id, answer]));
}

type Filters = Sought & { item?: string; review?: string };

/** Matches the packs of the item or the review, if one is given. */
function packsOf(db: Database, { item, review }: Filters): SQL | undefined {
  const { itemId, reviewId } = observationPacks;
  if (review === undefined) return equalIfGiven(itemId, item);

  const ofReview = db
    .select({ itemId: reviews.itemId })
    .from(reviews)
    .where(eq(reviews.id, review));
  return and(equalIfGiven(itemId, item), eq(itemId, ofReview), eq(reviewId, review));
}

/** Newest first. */
export async function pageOfObservations(
  { env, db }: Stores,
  workspaceId: string,
  withScans: boolean,
  query: PageQuery & Filters,
): Promise<Page<ObservationRow>> {
  const { limit, practice, outcome } = query;
  const before = String(query.cursor?.[0] ?? "~");
  const where = and(
    // Only a scan's observations have a path.
    withScans ? undefined : sql`${observations.path} = ''`,
    ownedBy(observations.workspaceId, workspaceId, query.item ?? query.review),
    equalIfGiven(observations.itemId, query.item),
    equalIfGiven(observations.reviewId, query.review),
    equalIfGiven(observations.practice, practice),
    equalIfGiven(observations.outcome, outcome),
    lt(observations.id, before),
  );
  const [rows, packs] = await db.batch([
    db
      .select()
      .from(observations)
      .where(where)
      .orderBy(desc(observations.id))
      .limit(limit + 1),
    searchPacks(db, {
      workspaceId,
      narrower: packsOf(db, query),
      practice,
      outcome,
      before,
      count: limit + 1,
    }),
  ]);

  const briefs = packs
    .flatMap(briefsIn)
    .filter((one) => one.practice === (practice ?? one.practice))
    .filter((one) => one.outcome === (outcome ?? one.outcome));
  const found = [...rows, ...briefs]
    .filter(({ id }) => id < before)
    .sort(newestFirst)
    .map(({ id }) => id);

  const ids = found.slice(0, limit);
  const data = [...rows.filter(({ id }) => ids.includes(id)), ...(await unpack(env, packs, ids))];
  const next = found.length > limit ? ids.at(-1) : undefined;
  return { data: data.sort(newestFirst), next: next ? writeCursor([next]) : null };
}
