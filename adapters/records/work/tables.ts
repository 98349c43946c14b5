import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { OccasionReason } from "../../../core/work/reasons.ts";
import type { OccasionName, WorkRecord } from "../../../core/work/record.ts";
import { itemColumn } from "../items/tables.ts";
import { workspaceColumn } from "../workspaces/tables.ts";

/** What became of each event that could start a review. The event itself never changes. */
export const occasions = sqliteTable(
  "occasions",
  {
    /** The event's id. */
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    itemId: itemColumn(),
    name: text().$type<OccasionName>().notNull(),
    status: text().$type<"waiting" | "reviewed" | "withheld">().notNull(),
    reason: text().$type<OccasionReason>(),
    reviewId: text(),
    /** The work as it stood at the event. A review reads this, never today's record. */
    record: text({ mode: "json" }).$type<WorkRecord>(),
    /** Why `record` is null. */
    recordGone: text().$type<"not_needed" | "expired" | "erased">(),
    createdAt: integer().notNull(),
  },
  (table) => [
    index("occasions_by_item").on(table.itemId, table.id),
    index("occasions_retained")
      .on(table.workspaceId, table.createdAt)
      .where(sql`record is not null`),
  ],
);
export type OccasionRow = typeof occasions.$inferSelect;
