import { sql } from "drizzle-orm";
import {
  index,
  integer,
  primaryKey,
  sqliteTable,
  text,
  uniqueIndex,
} from "drizzle-orm/sqlite-core";
import type { Actor, Role, TokenKind } from "../../core/platform/access.ts";
import type {
  ItemAddress,
  Letter,
  ReceivedEvent,
  RemovalReason,
} from "../../core/platform/item.ts";
import type { FeedbackMode } from "../../core/platform/settings.ts";

/** One row, for the whole deployment. */
export const browserFaults = sqliteTable("browser_faults", {
  id: integer().primaryKey(),
  total: integer().notNull(),
  minute: integer().notNull(),
  inMinute: integer().notNull(),
});

export const workspaces = sqliteTable("workspaces", {
  id: text().primaryKey(),
  slug: text().notNull().unique(),
  name: text().notNull(),
  quietWindowMs: integer().notNull(),
  quietWindowCapMs: integer().notNull(),
  feedbackMode: text().$type<FeedbackMode>().notNull(),
  deliveryPaused: integer({ mode: "boolean" }).notNull(),
  /** Where the workspace was last set up from, for links in text that no request is waiting on. */
  origin: text().notNull(),
  createdAt: integer().notNull(),
  /** Set while the workspace's data is being removed. Nothing reaches it from then on. */
  deletedAt: integer(),
  /** Triggers change it with any of the workspace's settings. */
  settingsStamp: text().notNull().default(""),
});
export type Workspace = Omit<typeof workspaces.$inferSelect, "settingsStamp">;

/** Every tenant table has this column. Export and deletion find their tables by it. */
export const workspaceColumn = () =>
  text()
    .notNull()
    .references(() => workspaces.id, { onDelete: "cascade" });

/** What a table starts with when `findOwned` and its kin can reach its rows. */
export const ownedColumns = () => ({ id: text().primaryKey(), workspaceId: workspaceColumn() });

export const members = sqliteTable(
  "members",
  {
    ...ownedColumns(),
    /** The same across a person's workspaces. Sessions and passkeys belong to it. */
    personId: text().notNull(),
    name: text().notNull(),
    role: text().$type<Role>().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [
    uniqueIndex("members_person").on(table.personId, table.workspaceId),
    index("members_listing").on(table.workspaceId, table.id),
  ],
);
export type Member = typeof members.$inferSelect;

export const tokens = sqliteTable(
  "tokens",
  {
    ...ownedColumns(),
    hash: text().notNull().unique(),
    kind: text().$type<TokenKind>().notNull(),
    name: text().notNull(),
    memberId: text().references(() => members.id, { onDelete: "cascade" }),
    projectId: text(),
    attemptId: text(),
    createdAt: integer().notNull(),
    expiresAt: integer().notNull(),
    revokedAt: integer(),
  },
  (table) => [
    index("tokens_listing").on(table.workspaceId, table.attemptId, table.id),
    index("tokens_member").on(table.memberId),
    index("tokens_expiry").on(table.expiresAt),
  ],
);
export type Token = typeof tokens.$inferSelect;

export const auditEvents = sqliteTable(
  "audit_events",
  {
    ...ownedColumns(),
    name: text().notNull(),
    subject: text().notNull(),
    actor: text({ mode: "json" }).$type<Actor>().notNull(),
    data: text({ mode: "json" }).$type<Record<string, unknown>>().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [
    index("audit_events_listing").on(table.workspaceId, table.id),
    index("audit_events_subject").on(table.workspaceId, table.subject),
  ],
);

export const receipts = sqliteTable(
  "receipts",
  {
    id: text().primaryKey(),
    workspaceId: text().references(() => workspaces.id, { onDelete: "cascade" }),
    requestDigest: text().notNull(),
    /** Encrypted, because a reply may hold the token that it issued. */
    encryptedReply: text().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [index("receipts_age").on(table.createdAt)],
);

export const items = sqliteTable(
  "items",
  {
    ...ownedColumns(),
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
    /** Letters that are not confirmed yet. They have nothing to do with the outbox of actions. */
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
    ...ownedColumns(),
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

/** An item's small events of one period. A trigger lets a row only grow at its end. */
export const eventBundles = sqliteTable(
  "event_bundles",
  {
    workspaceId: workspaceColumn(),
    itemId: itemColumn(),
    itemKind: text().notNull(),
    /** What the ids of its events start with. */
    period: text().notNull(),
    /** Which hundred of the item's events they are in. */
    part: integer().notNull(),
    /** A JSON list without its brackets. */
    events: text().notNull(),
    /** Ends the name of the blob that holds the events, once only their ids and order are here. */
    cold: text(),
  },
  (table) => [
    primaryKey({ columns: [table.itemId, table.period, table.part] }),
    index("event_bundles_listing").on(table.workspaceId, table.period),
  ],
);

/** Events that an item could not absorb, set aside so that the ones behind them go on. */
export const deadLetters = sqliteTable(
  "dead_letters",
  {
    ...ownedColumns(),
    address: text({ mode: "json" }).$type<ItemAddress>().notNull(),
    event: text({ mode: "json" }).$type<ReceivedEvent>().notNull(),
    error: text().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [index("dead_letters_listing").on(table.workspaceId, table.id)],
);

/** What stands in place of an item or a review that was removed. */
export const tombstones = sqliteTable(
  "tombstones",
  {
    workspaceId: workspaceColumn(),
    id: text().notNull(),
    reason: text().$type<RemovalReason>().notNull(),
    removedAt: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.workspaceId, table.id] })],
);
