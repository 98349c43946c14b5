import { and, asc, between, eq, lt, ne, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Balance } from "../../../core/models/budget.ts";
import { noTokens, type Usage, type UsageTotals } from "../../../core/models/usage.ts";
import { mapPage, type Page, type PageQuery } from "../../../core/platform/api/shapes.ts";
import { modelLimits } from "../../../core/platform/limits.ts";
import { dayMs } from "../../../core/platform/time.ts";
import {
  type Database,
  equalIfGiven,
  ownedBy,
  readAll,
  reading,
  readPage,
  someRows,
  violates,
} from "../../platform/database.ts";
import { firstIdAt } from "../../platform/ids.ts";
import { projects } from "../../workspaces/tables.ts";
import { type ModelCallRow, modelCalls, usageDays } from "../tables.ts";
import { balancesOf } from "./budgets.ts";
import { type Lineup, lineupReading } from "./models.ts";

export type Reservation = Omit<ModelCallRow, "state">;

/**
 * Records a call at its upper bound, and gives the workspace's models as they stand at that moment.
 * Null, and nothing is recorded, if a budget has no room.
 */
export async function reserve(db: Database, reservation: Reservation): Promise<Lineup | null> {
  const { subjectId, callId: label } = reservation;
  const callId = `${label}/`.startsWith(`${subjectId}/`) ? label.slice(subjectId.length) : label;
  const insert = db.insert(modelCalls).values({ ...reservation, callId, state: "reserved" });
  const written = reading([insert], () => null);
  try {
    const [, lineup] = await readAll(db, written, lineupReading(db, reservation.workspaceId));
    return lineup;
  } catch (error) {
    if (violates(error, "over_budget")) return null;
    throw error;
  }
}

/** Replaces a reservation with what the call used: null if the provider did not take it. */
export async function settle(
  db: Database,
  { id, workspaceId, projectId, createdAt }: Reservation,
  usage: Usage | null,
): Promise<Balance[]> {
  const { known, ...used } = usage ?? { ...noTokens, costMicros: 0, known: true };
  const state = usage === null ? "refused" : known ? "metered" : "unknown";
  const [, balances] = await db.batch([
    db
      .update(modelCalls)
      .set({ ...used, state })
      .where(and(eq(modelCalls.id, id), eq(modelCalls.state, "reserved"))),
    balancesOf(db, workspaceId, createdAt, projectId),
  ]);
  return balances;
}

function total(value: SQLWrapper): SQL<number> {
  return sql<number>`coalesce(sum(${value}), 0)`;
}

/** What one review, scan or turn has used. */
export async function usageOf(
  db: Database,
  workspaceId: string,
  subjectId: string,
): Promise<UsageTotals> {
  const totals = await db
    .select({
      calls: sql<number>`count(*)`,
      unknownCalls: total(sql`${modelCalls.state} = 'unknown'`),
      unpricedCalls: total(sql`${modelCalls.costMicros} is null`),
      inputTokens: total(modelCalls.inputTokens),
      cachedTokens: total(modelCalls.cachedTokens),
      cacheWriteTokens: total(modelCalls.cacheWriteTokens),
      outputTokens: total(modelCalls.outputTokens),
      costMicros: total(modelCalls.costMicros),
    })
    .from(modelCalls)
    .where(
      and(
        ownedBy(modelCalls.workspaceId, workspaceId, subjectId),
        eq(modelCalls.subjectId, subjectId),
        ne(modelCalls.state, "refused"),
      ),
    )
    .get();
  return totals ?? { ...noTokens, calls: 0, unknownCalls: 0, unpricedCalls: 0, costMicros: 0 };
}

const groups = {
  day: usageDays.day,
  model: usageDays.model,
  purpose: usageDays.purpose,
  project: projects.slug,
};

export function usageBy(
  db: Database,
  workspaceId: string,
  by: keyof typeof groups,
  { from, to, projectId }: { from: string; to: string; projectId?: string },
): Promise<(UsageTotals & { key: string | null })[]> {
  const key = groups[by];
  return db
    .select({
      key,
      calls: total(usageDays.calls),
      unknownCalls: total(usageDays.unknownCalls),
      unpricedCalls: total(usageDays.unpricedCalls),
      inputTokens: total(usageDays.inputTokens),
      cachedTokens: total(usageDays.cachedTokens),
      cacheWriteTokens: total(usageDays.cacheWriteTokens),
      outputTokens: total(usageDays.outputTokens),
      costMicros: total(usageDays.costMicros),
    })
    .from(usageDays)
    .leftJoin(projects, eq(projects.id, usageDays.projectId))
    .where(
      and(
        eq(usageDays.workspaceId, workspaceId),
        between(usageDays.day, from, to),
        equalIfGiven(usageDays.projectId, projectId),
      ),
    )
    .groupBy(key)
    .orderBy(asc(key));
}

export async function modelCallsOf(
  db: Database,
  workspaceId: string,
  query: PageQuery & { subject?: string },
): Promise<Page<ModelCallRow>> {
  const subject = query.subject ? eq(modelCalls.subjectId, query.subject) : undefined;
  const where = and(
    ownedBy(modelCalls.workspaceId, workspaceId, query.subject || undefined),
    subject,
  );
  return mapPage(await readPage(db, modelCalls, { where, by: ["id"] }, query), (row) => {
    const shortened = `${row.callId}/`.startsWith("/");
    return shortened ? { ...row, callId: row.subjectId + row.callId } : row;
  });
}

const rowsPerSweep = 2000;
const settlingMs = 60_000;

/** A reservation older than any call can be was lost with its sandbox, and stays at its bound. */
export async function sweepModelCalls(db: Database, now: number): Promise<void> {
  const some = (where: SQL | undefined): SQL => someRows(db, modelCalls.id, where, rowsPerSweep);
  const overdue = lt(modelCalls.createdAt, now - modelLimits.callMs - settlingMs);
  const lost = and(sql`state = 'reserved'`, overdue);
  const expired = lt(modelCalls.id, firstIdAt("call", now - modelLimits.callRecordDays * dayMs));

  await db.batch([
    db.update(modelCalls).set({ state: "unknown" }).where(some(lost)),
    db.delete(modelCalls).where(some(expired)),
  ]);
}
