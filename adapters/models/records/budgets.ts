import { and, eq, inArray, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import {
  defaultDailyReviewsPerItem,
  defaultMonthlyTokens,
  monthOf,
} from "../../../core/models/budget.ts";
import type { Database, Statement } from "../../platform/database.ts";
import { type BudgetRow, budgets, usageMonths } from "../tables.ts";

export function defaultBudget(workspaceId: string): BudgetRow {
  return {
    workspaceId,
    projectId: "",
    monthlyTokens: defaultMonthlyTokens,
    monthlyCostMicros: null,
    dailyReviewsPerItem: defaultDailyReviewsPerItem,
  };
}

export function ensureBudget(db: Database, workspaceId: string): Statement {
  return db.insert(budgets).values(defaultBudget(workspaceId)).onConflictDoNothing();
}

/** How many reviews one item of the workspace may have in a day. */
export async function dailyReviewCap(db: Database, workspaceId: string): Promise<number> {
  const row = await db
    .select({ cap: budgets.dailyReviewsPerItem })
    .from(budgets)
    .where(and(eq(budgets.workspaceId, workspaceId), eq(budgets.projectId, "")))
    .get();
  return row?.cap ?? defaultDailyReviewsPerItem;
}

const orZero = (column: SQLiteColumn) => sql<number>`coalesce(${column}, 0)`.as(column.name);

/** The query for budgets against this month's use: all, or those that bind one project's calls. */
export function balancesOf(db: Database, workspaceId: string, now: number, projectId?: string) {
  const binding = projectId === undefined ? undefined : inArray(budgets.projectId, ["", projectId]);
  return db
    .select({
      projectId: budgets.projectId,
      monthlyTokens: budgets.monthlyTokens,
      monthlyCostMicros: budgets.monthlyCostMicros,
      tokens: orZero(usageMonths.tokens),
      costMicros: orZero(usageMonths.costMicros),
      reservedTokens: orZero(usageMonths.reservedTokens),
      reservedCostMicros: orZero(usageMonths.reservedCostMicros),
    })
    .from(budgets)
    .leftJoin(
      usageMonths,
      and(
        eq(usageMonths.workspaceId, budgets.workspaceId),
        eq(usageMonths.month, monthOf(now)),
        eq(usageMonths.projectId, budgets.projectId),
      ),
    )
    .where(and(eq(budgets.workspaceId, workspaceId), binding));
}
