import {
  index,
  integer,
  primaryKey,
  sqliteTable,
  text,
  uniqueIndex,
} from "drizzle-orm/sqlite-core";
import type { Prices, Protocol, Purpose, Tier } from "../../../core/models/model.ts";
import { workspaceColumn } from "../workspaces/tables.ts";

export const models = sqliteTable(
  "models",
  {
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    slug: text().notNull(),
    protocol: text().$type<Protocol>().notNull(),
    baseUrl: text().notNull(),
    encryptedApiKey: text(),
    model: text().notNull(),
    contextTokens: integer().notNull(),
    maxOutputTokens: integer().notNull(),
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
