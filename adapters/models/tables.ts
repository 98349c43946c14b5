import { sql } from "drizzle-orm";
import {
  index,
  integer,
  primaryKey,
  sqliteTable,
  text,
  uniqueIndex,
} from "drizzle-orm/sqlite-core";
import type { Effort, Prices, Protocol, Purpose, Tier } from "../../core/models/model.ts";
import { ownedColumns, workspaceColumn } from "../platform/tables.ts";

export const models = sqliteTable(
  "models",
  {
    ...ownedColumns(),
    slug: text().notNull(),
    protocol: text().$type<Protocol>().notNull(),
    baseUrl: text().notNull(),
    encryptedApiKey: text(),
    model: text().notNull(),
    contextTokens: integer().notNull(),
    maxOutputTokens: integer().notNull(),
    maxOutputSet: integer({ mode: "boolean" }).notNull().default(false),
    effort: text().$type<Effort>(),
    prices: text({ mode: "json" }).$type<Prices>(),
    poolId: text().notNull(),
    /** The workspace's maximum in that pool. Kept with the model so that a new key keeps it. */
    poolMaximum: integer(),
    createdAt: integer().notNull(),
  },
  (table) => [
    uniqueIndex("models_slug").on(table.workspaceId, table.slug),
    index("models_listing").on(table.workspaceId, table.id),
  ],
);
export type ModelRow = typeof models.$inferSelect;

export const modelAssignments = sqliteTable(
  "model_assignments",
  {
    workspaceId: workspaceColumn(),
    purpose: text().$type<Purpose>().notNull(),
    tier: text().$type<Tier>().notNull(),
    modelId: text().references(() => models.id, { onDelete: "cascade" }),
    fallbackId: text().references(() => models.id, { onDelete: "set null" }),
  },
  (table) => [
    primaryKey({ columns: [table.workspaceId, table.purpose, table.tier] }),
    index("model_assignments_model").on(table.modelId),
    index("model_assignments_fallback").on(table.fallbackId),
  ],
);

const tokenColumns = () => ({
  inputTokens: integer().notNull(),
  cachedTokens: integer().notNull(),
  cacheWriteTokens: integer().notNull(),
  outputTokens: integer().notNull(),
});

/** One request to a provider. Triggers hold it to the budgets, and keep the two tables of totals. */
export const modelCalls = sqliteTable(
  "model_calls",
  {
    ...ownedColumns(),
    /** Empty for work outside any project. Not a foreign key: spending outlives its project. */
    projectId: text().notNull(),
    subjectId: text().notNull(),
    /** Without `subjectId`, where it is that or goes on from it with a slash. */
    callId: text().notNull(),
    /** The model's slug at the time. */
    model: text().notNull(),
    purpose: text().$type<Purpose>().notNull(),
    day: text().notNull(),
    /** `reserved` and `unknown` calls stand at their upper bound, and `refused` ones at nothing. */
    state: text().$type<"reserved" | "metered" | "unknown" | "refused">().notNull(),
    ...tokenColumns(),
    costMicros: integer(),
    createdAt: integer().notNull(),
  },
  (table) => [
    index("model_calls_listing").on(table.workspaceId, table.id),
    index("model_calls_subject").on(table.subjectId),
    index("model_calls_reserved").on(table.createdAt).where(sql`state = 'reserved'`),
  ],
);
export type ModelCallRow = typeof modelCalls.$inferSelect;

/** Calls that have ended, summed for reports. */
export const usageDays = sqliteTable(
  "usage_days",
  {
    workspaceId: workspaceColumn(),
    day: text().notNull(),
    projectId: text().notNull(),
    model: text().notNull(),
    purpose: text().$type<Purpose>().notNull(),
    calls: integer().notNull(),
    unknownCalls: integer().notNull(),
    unpricedCalls: integer().notNull(),
    ...tokenColumns(),
    costMicros: integer().notNull(),
  },
  ({ workspaceId, day, projectId, model, purpose }) => [
    primaryKey({ columns: [workspaceId, day, projectId, model, purpose] }),
  ],
);

/**
 * What ended calls have used: one row for the workspace (no project) and one a project. Budgets
 * are held against this and the calls that are still `reserved`.
 */
export const usageMonths = sqliteTable(
  "usage_months",
  {
    workspaceId: workspaceColumn(),
    month: text().notNull(),
    projectId: text().notNull(),
    tokens: integer().notNull(),
    costMicros: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.workspaceId, table.month, table.projectId] })],
);

/** The workspace's own row, whose project is empty, is made with its first model. */
export const budgets = sqliteTable(
  "budgets",
  {
    workspaceId: workspaceColumn(),
    projectId: text().notNull(),
    monthlyTokens: integer(),
    monthlyCostMicros: integer(),
    /** Set on the workspace's row only. */
    dailyReviewsPerItem: integer(),
  },
  (table) => [primaryKey({ columns: [table.workspaceId, table.projectId] })],
);
export type BudgetRow = typeof budgets.$inferSelect;
