import { sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { WorkName } from "../../core/forges/forge.ts";
import type { PollMark } from "../../core/forges/polling.ts";
import type { OccasionName, OccasionReason, WorkRecord } from "../../core/forges/record.ts";
import type { Revision } from "../../core/forges/revision.ts";
import type { DeliveryOutcome } from "../../core/forges/webhooks.ts";
import { itemColumn, workspaceColumn } from "../platform/tables.ts";
import { connections, projects } from "../workspaces/tables.ts";

export interface NotedDelivery {
  id: string;
  /** The forge's own id of the delivery. */
  forgeId: string | null;
  name: string;
  repository: string | null;
  outcome: DeliveryOutcome;
  itemIds: string[];
  receivedAt: number;
}

/**
 * Each connection's newest webhooks, for a person to look at. Nothing depends on them. A connection
 * has one row, under its own id, but an import of an older archive brings one for each delivery.
 */
export const deliveries = sqliteTable(
  "deliveries",
  {
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    connectionId: text()
      .notNull()
      .references(() => connections.id, { onDelete: "cascade" }),
    entries: text({ mode: "json" }).$type<NotedDelivery[]>().notNull(),
  },
  (table) => [index("deliveries_listing").on(table.connectionId, table.id)],
);

const projectColumn = () =>
  text()
    .notNull()
    .references(() => projects.id, { onDelete: "cascade" });

/** One row for each project. */
export const polls = sqliteTable(
  "polls",
  {
    projectId: projectColumn().primaryKey(),
    workspaceId: workspaceColumn(),
    /** Null while the sweep is to leave the project alone. */
    dueAt: integer(),
    /** A kind has no mark until its baseline is recorded. */
    marks: text({ mode: "json" })
      .$type<Partial<Record<WorkName["kind"], PollMark>>>()
      .notNull()
      .default({}),
    polledAt: integer(),
    /** When a poll last found a change that no webhook had told. */
    missedAt: integer(),
    /** Why the newest poll failed, if it did. */
    failure: text(),
  },
  (table) => [index("polls_due").on(table.dueAt).where(sql`due_at is not null`)],
);
export type PollRow = typeof polls.$inferSelect;

/** Work as a poll last saw it. Closed work is dropped once no poll will list it again. */
export const polledWork = sqliteTable(
  "polled_work",
  {
    workspaceId: workspaceColumn(),
    projectId: projectColumn(),
    kind: text().$type<WorkName["kind"]>().notNull(),
    number: integer().notNull(),
    revision: text({ mode: "json" }).$type<Revision>().notNull(),
    /** The forge's time of the last change of closed work. Null while it is open. */
    closedAt: integer(),
    /** When its head was first seen. Null once that head's checks are no longer followed. */
    pushedAt: integer(),
    /** A digest of the checks that had ended at the last look, and when that was. */
    checks: text(),
    checkedAt: integer(),
  },
  (table) => [
    primaryKey({ columns: [table.projectId, table.kind, table.number] }),
    index("polled_work_closed")
      .on(table.projectId, table.closedAt)
      .where(sql`closed_at is not null`),
    index("polled_work_followed")
      .on(table.projectId, table.checkedAt)
      .where(sql`pushed_at is not null`),
  ],
);
export type PolledWork = typeof polledWork.$inferSelect;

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
    /** Events of the same name that followed it directly in its quiet window, and share its fate. */
    repeats: text({ mode: "json" }).$type<string[]>(),
    /** The blobs that came with the event, for erasure to find, or a whole record that is not in its item's state. */
    record: text({ mode: "json" }).$type<WorkRecord | Pick<WorkRecord, "supplied">>(),
    /** What removed `record`. */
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
