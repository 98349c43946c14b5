import { and, desc, eq, inArray, lt, sql } from "drizzle-orm";
import type { Page, PageQuery } from "../../core/platform/api/shapes.ts";
import { apiLimits } from "../../core/platform/limits.ts";
import { dayMs, minuteMs } from "../../core/platform/time.ts";
import { type Database, readPage, type Statement } from "../platform/database.ts";
import { type RunnerRow, runners } from "./attempt-tables.ts";
import { type Reach, within } from "./requirements.ts";

const silentAfterMs = 5 * minuteMs;
const forgottenAfterMs = 7 * dayMs;
const rowsPerSweep = 50;

export function findRunner(db: Database, id: string): Promise<RunnerRow | undefined> {
  return db.select().from(runners).where(eq(runners.id, id)).get();
}

export function storeRunner(db: Database, row: RunnerRow): Statement[] {
  return [db.insert(runners).values(row).onConflictDoUpdate({ target: runners.id, set: row })];
}

export function pageOfRunners(
  db: Database,
  reach: Reach,
  query: PageQuery,
): Promise<Page<RunnerRow>> {
  return readPage(db, runners, { where: within(runners, reach), by: ["declaredAt", "id"] }, query);
}

export function latestRunners(db: Database, projectId: string): Promise<RunnerRow[]> {
  return db
    .select()
    .from(runners)
    .where(eq(runners.projectId, projectId))
    .orderBy(desc(runners.declaredAt))
    .limit(apiLimits.pageRows);
}

/** Marks the standing runners that have gone quiet, each once `tell` has told of it. */
export async function markSilentRunners(
  db: Database,
  now: number,
  tell: (runner: RunnerRow) => Promise<unknown>,
): Promise<void> {
  const quiet = and(
    sql`${runners.presence} = 'standing'`,
    lt(runners.declaredAt, now - silentAfterMs),
  );
  for (const runner of await db.select().from(runners).where(quiet).limit(rowsPerSweep)) {
    await tell(runner);
    await db
      .update(runners)
      .set({ presence: "silent" })
      .where(and(eq(runners.id, runner.id), quiet));
  }
}

export async function forgetExpiredRunners(db: Database, now: number): Promise<void> {
  const old = db
    .select({ id: runners.id })
    .from(runners)
    .where(lt(runners.expiresAt, now - forgottenAfterMs));
  await db.delete(runners).where(inArray(runners.id, old.limit(rowsPerSweep)));
}
