import { and, eq, ne, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { Balance } from "../../../core/models/budget.ts";
import { noTokens, type Usage, type UsageTotals } from "../../../core/models/usage.ts";
import { type Database, violates } from "../../platform/database.ts";
import { type ModelCallRow, modelCalls } from "../tables.ts";
import { balancesOf } from "./budgets.ts";

export type Reservation = Omit<ModelCallRow, "state">;

/** Records a call at its upper bound. False, and nothing is recorded, if a budget has no room. */
export async function reserve(db: Database, reservation: Reservation): Promise<boolean> {
  try {
    await db.insert(modelCalls).values({ ...reservation, state: "reserved" });
    return true;
  } catch (error) {
    if (violates(error, "over_budget")) return false;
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

export function total(value: SQLWrapper): SQL<number> {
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
        eq(modelCalls.workspaceId, workspaceId),
        eq(modelCalls.subjectId, subjectId),
        ne(modelCalls.state, "refused"),
      ),
    )
    .get();
  return totals ?? { ...noTokens, calls: 0, unknownCalls: 0, unpricedCalls: 0, costMicros: 0 };
}
