import { and, between, desc, eq, lt, sql } from "drizzle-orm";
import { type Page, type PageQuery, writeCursor } from "../../../core/platform/api/shapes.ts";
import type { Outcome } from "../../../core/review/examine/observation.ts";
import type { Env } from "../../platform/bindings.ts";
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
} from "../../platform/database.ts";
import { momentOf, newestFirst } from "../../platform/ids.ts";
import { briefsIn, isQuiet, mayHold, storePacks, unpack } from "./packs.ts";
import {
  type ObservationRow,
  observationPacks,
  observations,
  type ReviewRow,
  reviews,
} from "./tables.ts";

// An observation is in a row of its own or in a pack. Each reader here looks at both in one batch,
// so it sees one that is being moved exactly once.

export interface Stores {
  env: Env;
  db: Database;
}

/** Stores what goes to R2, and gives the statements that make the observations real. */
export async function storeObservations(
  { env, db }: Stores,
  rows: ObservationRow[],
): Promise<Statement[]> {
  const { quiet = [], said = [] } = Object.groupBy(rows, (row) =>
    isQuiet(row) ? "quiet" : "said",
  );
  return [
    ...insertRows(db, observations, said),
    ...insertRows(db, observationPacks, await storePacks(env, quiet)),
  ];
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
  const quiet = packs.flatMap(briefsIn).map((brief) => ({ ...brief, problems: 0 }));
  return new Map([...said, ...quiet].map((answer) => [answer.id, answer]));
}

type Filters = { item?: string; review?: string; practice?: string; outcome?: Outcome };

/** No index finds a practice among the packs, so one page looks through this many at most. */
const packsPerPage = 2000;

/**
 * The queries for a page's packs: those of the cursor's own moment, which may hold observations on
 * both sides of it; the older ones; and the last pack that was looked at, if there are more.
 */
function packsBefore(
  db: Database,
  workspaceId: string,
  before: string,
  query: PageQuery & Filters,
) {
  const { id, itemId, members } = observationPacks;
  const ofReview = db
    .select({ itemId: reviews.itemId })
    .from(reviews)
    .where(eq(reviews.id, query.review ?? ""));
  const owned = and(
    ownedBy(observationPacks.workspaceId, workspaceId, query.item ?? query.review),
    equalIfGiven(itemId, query.item),
    query.review === undefined ? undefined : eq(itemId, ofReview),
    equalIfGiven(observationPacks.reviewId, query.review),
    query.outcome === "not_met" || query.outcome === "could_not_determine" ? sql`false` : undefined,
  );
  const older = and(owned, lt(id, before));
  const last = db
    .select({ id })
    .from(observationPacks)
    .where(older)
    .orderBy(desc(id))
    .limit(1)
    .offset(packsPerPage - 1);
  const words = [query.practice, query.outcome].flatMap((word) => word ?? []);
  const mentioned = JSON.stringify(words).slice(1, -1);

  return [
    db
      .select()
      .from(observationPacks)
      .where(and(owned, between(id, before, `${momentOf(before)}~`))),
    db
      .select()
      .from(observationPacks)
      .where(and(older, sql`${id} >= coalesce(${last}, '') and instr(${members}, ${mentioned})`))
      .orderBy(desc(id))
      .limit(query.limit + 1),
    last,
  ] as const;
}

/** Newest first. A page may be short of its limit and still have a next. */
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
  const [rows, straddling, older, [lastLookedAt]] = await db.batch([
    db
      .select()
      .from(observations)
      .where(where)
      .orderBy(desc(observations.id))
      .limit(limit + 1),
    ...packsBefore(db, workspaceId, before, query),
  ]);

  // A pack is named for its newest observation, so no pack that was left unread has one above this.
  const horizon = (older[limit] ?? lastLookedAt)?.id ?? "";
  const packs = [...straddling, ...older];
  const briefs = packs
    .flatMap(briefsIn)
    .filter((one) => one.practice === (practice ?? one.practice))
    .filter((one) => one.outcome === (outcome ?? one.outcome));
  const found = [...rows, ...briefs]
    .filter(({ id }) => id < before && id >= horizon)
    .sort(newestFirst)
    .map(({ id }) => id);

  const ids = found.slice(0, limit);
  const data = [...rows.filter(({ id }) => ids.includes(id)), ...(await unpack(env, packs, ids))];
  const next = found.length > limit ? ids.at(-1) : horizon;
  return { data: data.sort(newestFirst), next: next ? writeCursor([next]) : null };
}
