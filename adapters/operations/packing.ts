import { and, asc, eq, gt, isNotNull, isNull, lte, notExists, or, sql } from "drizzle-orm";
import { hourMs } from "../../core/platform/time.ts";
import type { Env } from "../platform/bindings.ts";
import { among, commitAll, type Database, insertRows, violates } from "../platform/database.ts";
import { workspaces } from "../platform/tables.ts";
import { packKey, storePacks } from "../review/examine/packs.ts";
import { reviseReview } from "../review/examine/reviews.ts";
import { listedPractices } from "../review/examine/rosters.ts";
import { addSpan } from "../review/examine/spans.ts";
import {
  type ObservationRow,
  observationPacks,
  observations,
  reviews,
} from "../review/examine/tables.ts";
import { erasures, packings } from "./tables.ts";

// Release 0.1.0 gave every observation a row, and listed a review's practices at full length. Each
// workspace's reviews are gone through once: that list is deflated, and quiet observations are packed.

const reviewsPerStep = 25;
const stepsPerSweep = 10;

type Progress = typeof packings.$inferSelect;

/** One with a problem keeps its row, from which that release's marks and disputes are recalled. */
function isQuiet({ path, outcome, problems, absentProblems }: ObservationRow): boolean {
  const clean = outcome === "met" || outcome === "does_not_apply";
  return clean && path === "" && problems.length + absentProblems.length === 0;
}

function storeProgress(db: Database, workspaceId: string, set: Partial<Progress>) {
  return db
    .insert(packings)
    .values({ workspaceId, ...set })
    .onConflictDoUpdate({ target: packings.workspaceId, set });
}

/** Rows must not move between two tables while an export reads one after the other. */
export async function pausePacking(db: Database, workspaceId: string, now: number): Promise<void> {
  const set = { dueAt: now + hourMs };
  await db
    .insert(packings)
    .values({ workspaceId, ...set })
    .onConflictDoUpdate({ target: packings.workspaceId, set, setWhere: isNotNull(packings.dueAt) });
}

function nextWorkspace(db: Database, now: number) {
  const erasing = and(eq(erasures.workspaceId, workspaces.id), isNull(erasures.finishedAt));
  return db
    .select({ workspaceId: workspaces.id, afterReview: packings.afterReview })
    .from(workspaces)
    .leftJoin(packings, eq(packings.workspaceId, workspaces.id))
    .where(
      and(
        isNull(workspaces.deletedAt),
        or(isNull(packings.workspaceId), lte(packings.dueAt, now)),
        notExists(db.select({ id: erasures.id }).from(erasures).where(erasing)),
      ),
    )
    .orderBy(asc(packings.dueAt))
    .limit(1)
    .get();
}

/** The blobs go first. One batch then swaps rows for packs and notes the progress, or does nothing. */
async function packSome(
  env: Env,
  db: Database,
  workspaceId: string,
  afterReview: string,
): Promise<void> {
  const { id, kind, sealedAt, endedAt } = reviews;
  const plain = sql<number>`${reviews.practices} like '[{%'`;
  const found = await db
    .select({ id, kind, practices: listedPractices, sealedAt, endedAt, plain })
    .from(reviews)
    .where(and(eq(reviews.workspaceId, workspaceId), gt(id, afterReview)))
    .orderBy(asc(id))
    .limit(reviewsPerStep);

  // One that is still open is stored in the new way when it ends.
  const old = found.filter((one) => one.kind === "review" && (one.sealedAt ?? one.endedAt));
  const ofOld = among(
    observations.reviewId,
    old.map((review) => review.id),
  );
  const quiet = (await db.select().from(observations).where(ofOld)).filter(isQuiet);
  const packs = await storePacks(env, quiet);
  const packed = among(
    observations.id,
    quiet.map((row) => row.id),
  );

  const last = found.length === reviewsPerStep ? found.at(-1) : undefined;
  try {
    await commitAll(db, [
      // First, since it makes room in a database that is nearly full.
      ...old
        .filter((review) => review.plain)
        .flatMap(({ id, practices }) => reviseReview(db, workspaceId, id, { practices })),
      ...insertRows(db, observationPacks, packs),
      db.delete(observations).where(packed),
      addSpan(db, workspaceId),
      storeProgress(db, workspaceId, last ? { afterReview: last.id } : { dueAt: null }),
    ]);
  } catch (error) {
    // Only a refusal proves that the batch did not commit: the rows were erased or packed meanwhile.
    if (!violates(error, "stale_epoch")) throw error;
    for (const pack of packs) await env.BLOBS.delete(packKey(pack));
  }
}

export async function continuePacking(env: Env, db: Database, now: number): Promise<void> {
  for (let steps = 0; steps < stepsPerSweep; steps++) {
    const next = await nextWorkspace(db, now);
    if (!next) return;

    // It goes to the back of the line, so that one workspace's failure holds up no other.
    const stillDue = and(eq(packings.workspaceId, next.workspaceId), lte(packings.dueAt, now));
    await db.batch([
      db.insert(packings).values({ workspaceId: next.workspaceId }).onConflictDoNothing(),
      db.update(packings).set({ dueAt: now }).where(stillDue),
    ]);
    await packSome(env, db, next.workspaceId, next.afterReview ?? "");
  }
}
