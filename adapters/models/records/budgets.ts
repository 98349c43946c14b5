import { and, eq, inArray, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import {
  defaultDailyReviewsPerItem,
  defaultMonthlyTokens,
  monthOf,
} from "../../../core/models/budget.ts";
import {
  type Database,
  equalIfGiven,
  type Reading,
  read,
  readAll,
  reading,
  type Statement,
} from "../../platform/database.ts";
import { projects } from "../../workspaces/tables.ts";
import { type BudgetRow, budgets, modelCalls, usageMonths } from "../tables.ts";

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
export function dailyCapReading(db: Database, workspaceId: string): Reading<number> {
  const query = db
    .select({ cap: budgets.dailyReviewsPerItem })
    .from(budgets)
    .where(and(eq(budgets.workspaceId, workspaceId), eq(budgets.projectId, "")));
  return reading([query], ([[row]]) => row?.cap ?? defaultDailyReviewsPerItem);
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

export type MonthlyUse = Pick<
  typeof usageMonths.$inferSelect,
  "projectId" | "tokens" | "costMicros"
>;

/** The month's use, with what calls in flight have reserved. */
function useReading(
  db: Database,
  workspaceId: string,
  now: number,
  projectId?: string,
): Reading<MonthlyUse[]> {
  const where = and(
    eq(usageMonths.workspaceId, workspaceId),
    eq(usageMonths.month, monthOf(now)),
    equalIfGiven(usageMonths.projectId, projectId),
  );
  const inFlight = db
    .select({
      projectId: modelCalls.projectId,
      tokens: sql<number>`sum(input_tokens + output_tokens)`,
      costMicros: sql<number>`coalesce(sum(cost_micros), 0)`,
    })
    .from(modelCalls)
    .where(
      sql`state = 'reserved' and +workspace_id = ${workspaceId} and substr(day, 1, 7) = ${monthOf(now)}`,
    )
    .groupBy(modelCalls.projectId);

  return reading([db.select().from(usageMonths).where(where), inFlight], ([ended, reserved]) => {
    const ofProjects = reserved.filter((use) => use.projectId !== "");
    const ofWorkspace = reserved.map((use) => ({ ...use, projectId: "" }));
    const payers = Map.groupBy([...ended, ...ofProjects, ...ofWorkspace], (use) => use.projectId);
    return Array.from(payers, ([payer, uses]) => ({
      projectId: payer,
      tokens: uses.reduce((sum, use) => sum + use.tokens, 0),
      costMicros: uses.reduce((sum, use) => sum + use.costMicros, 0),
    }));
  });
}

export async function readBudget(
  db: Database,
  workspaceId: string,
  projectId: string,
  now: number,
): Promise<{ stored?: BudgetRow; used?: MonthlyUse }> {
  const where = and(eq(budgets.workspaceId, workspaceId), eq(budgets.projectId, projectId));
  const [stored, used] = await readAll(
    db,
    reading([db.select().from(budgets).where(where)], ([[row]]) => row),
    useReading(db, workspaceId, now, projectId),
  );
  return { stored, used: used.find((use) => use.projectId === projectId) };
}

export async function readBudgets(
  db: Database,
  workspaceId: string,
  now: number,
): Promise<{ stored: { budget: BudgetRow; slug: string | null }[]; used: MonthlyUse[] }> {
  const [stored, used] = await Promise.all([
    db
      .select({ budget: budgets, slug: projects.slug })
      .from(budgets)
      .leftJoin(projects, eq(projects.id, budgets.projectId))
      .where(eq(budgets.workspaceId, workspaceId)),
    read(db, useReading(db, workspaceId, now)),
  ]);
  return { stored, used };
}

/** Sets the caps that are given, and leaves the others. */
export function storeBudget(db: Database, set: typeof budgets.$inferInsert): Statement {
  return db
    .insert(budgets)
    .values(set)
    .onConflictDoUpdate({ target: [budgets.workspaceId, budgets.projectId], set });
}
