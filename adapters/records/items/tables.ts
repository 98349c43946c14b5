import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { ItemAddress, Letter, ReceivedEvent } from "../../../core/items/item.ts";
import type { Actor } from "../../../core/workspaces/access.ts";
import { workspaceColumn } from "../workspaces/tables.ts";

export const items = sqliteTable(
  "items",
  {
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    projectId: text(),
    kind: text().notNull(),
    key: text().notNull(),
    title: text(),
    url: text(),
    /** Raised by one in every batch of the item's. A trigger refuses any other step. */
    revision: integer().notNull().default(0),
    /** The number of the item's newest event. */
    sequence: integer().notNull().default(0),
    /** The kind's own state. Null until the item's first batch. */
    state: text({ mode: "json" }).$type<unknown>(),
    outbox: text({ mode: "json" }).$type<Letter[]>().notNull().default([]),
    dueAt: integer(),
    createdAt: integer().notNull(),
    updatedAt: integer().notNull(),
  },
  (table) => [
    index("items_listing").on(table.workspaceId, table.createdAt, table.id),
    index("items_by_kind").on(table.workspaceId, table.kind, table.createdAt, table.id),
    index("items_by_project").on(table.projectId, table.createdAt, table.id),
    index("items_due").on(table.dueAt).where(sql`due_at is not null`),
  ],
);
export type ItemRow = typeof items.$inferSelect;

export const itemColumn = () =>
  text()
    .notNull()
    .references(() => items.id, { onDelete: "cascade" });

export const itemEvents = sqliteTable(
  "item_events",
  {
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    itemId: itemColumn(),
    itemKind: text().notNull(),
    sequence: integer().notNull(),
    /** The id under which the event was delivered. Null for one that the item logged itself. */
    deliveryId: text(),
    name: text().notNull(),
    data: text({ mode: "json" }).$type<unknown>(),
    actor: text({ mode: "json" }).$type<Actor>(),
    createdAt: integer().notNull(),
  },
  (table) => [
    uniqueIndex("item_events_sequence").on(table.itemId, table.sequence),
    uniqueIndex("item_events_delivery").on(table.itemId, table.deliveryId),
    index("item_events_listing").on(table.workspaceId, table.id),
  ],
);
export type ItemEventRow = typeof itemEvents.$inferSelect;

/** Events that an item could not absorb, set aside so that the ones behind them go on. */
export const deadLetters = sqliteTable(
  "dead_letters",
  {
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    address: text({ mode: "json" }).$type<ItemAddress>().notNull(),
    event: text({ mode: "json" }).$type<ReceivedEvent>().notNull(),
    error: text().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [index("dead_letters_listing").on(table.workspaceId, table.id)],
);
