import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Retention } from "../../core/operations/retention.ts";
import { ownedColumns, workspaceColumn } from "../platform/tables.ts";

export const retentions = sqliteTable("retentions", {
  workspaceId: workspaceColumn().primaryKey(),
  settings: text({ mode: "json" }).$type<Partial<Retention>>().notNull().default({}),
  /** When retention next looks at this workspace. */
  dueAt: integer().notNull().default(0),
  /** The last blob that this day's pass has looked at. */
  afterBlob: text(),
  /** Bundles of earlier periods are cold. */
  warmFrom: text(),
});

/** How far a workspace's older reviews have been packed. With no row, it has not begun. */
export const packings = sqliteTable("packings", {
  workspaceId: workspaceColumn().primaryKey(),
  afterReview: text(),
  /** Null once it has finished. */
  dueAt: integer().default(0),
});

export interface ErasedAccount {
  /** Null for an author named in supplied work. */
  connectionId: string | null;
  accountId: string;
  /** What they were called, noted before the records that say so are removed. */
  logins?: string[];
  /** Set once their rows are gone: the last blob that has been looked at. */
  afterBlob?: string;
}

export const erasures = sqliteTable(
  "erasures",
  {
    ...ownedColumns(),
    memberId: text(),
    /** The accounts that are still being erased. Empty once it has finished. */
    accounts: text({ mode: "json" }).$type<ErasedAccount[]>().notNull(),
    itemsRemoved: integer().notNull(),
    createdAt: integer().notNull(),
    finishedAt: integer(),
  },
  (table) => [
    index("erasures_listing").on(table.workspaceId, table.id),
    index("erasures_unfinished").on(table.createdAt).where(sql`finished_at is null`),
  ],
);
export type Erasure = typeof erasures.$inferSelect;

/** Deleted projects whose items are still being removed. */
export const projectRemovals = sqliteTable(
  "project_removals",
  { ...ownedColumns(), createdAt: integer().notNull(), dueAt: integer().notNull() },
  (table) => [index("project_removals_due").on(table.dueAt)],
);
export type ProjectRemoval = typeof projectRemovals.$inferSelect;

/** All that remains of a deleted workspace. It belongs to the deployment. */
export const deletions = sqliteTable(
  "deletions",
  {
    /** The workspace's id. */
    id: text().primaryKey(),
    slug: text().notNull(),
    reason: text().notNull(),
    createdAt: integer().notNull(),
    finishedAt: integer(),
    /** When to go on, or to look once more for what a run in flight stored meanwhile. */
    dueAt: integer(),
  },
  (table) => [index("deletions_due").on(table.dueAt)],
);
export type Deletion = typeof deletions.$inferSelect;
