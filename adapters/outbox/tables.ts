import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { ActionOrder, ActionStatus, Copies } from "../../core/outbox/action.ts";
import type { NoticeFormat } from "../../core/outbox/notice-message.ts";
import type { ItemAddress } from "../../core/platform/item.ts";
import type { NoticeKind } from "../../core/platform/notice.ts";
import { items, ownedColumns } from "../platform/tables.ts";
import { projects } from "../workspaces/tables.ts";

/** Neither on its way nor published. A query repeats this to use the index of those. */
export const offCourse = sql`status not in ('pending', 'sending', 'published')`;

/** The outbox. Anyone adds a row; only its relay's item changes one. */
export const actions = sqliteTable(
  "actions",
  {
    ...ownedColumns(),
    key: text().notNull(),
    /** Empty when it shares none. */
    slot: text().notNull(),
    /** Its place in its slot, counted by the database: two isolates' clocks may disagree. */
    position: integer().notNull(),
    /** The key of the relay that sends it. */
    lane: text().notNull(),
    projectId: text(),
    /** The item that asked for it. */
    itemId: text().references(() => items.id, { onDelete: "cascade" }),
    /** Set when that item wants to hear what became of it. */
    asker: text({ mode: "json" }).$type<{ item: ItemAddress; tag: unknown; gated: boolean }>(),
    /** Only its type is left once nothing can send it again. */
    order: text({ mode: "json" }).$type<ActionOrder | Pick<ActionOrder, "type">>().notNull(),
    status: text().$type<ActionStatus>().notNull().default("pending"),
    reason: text(),
    detail: text(),
    step: integer().notNull().default(0),
    sends: integer().notNull().default(0),
    /** Looks in a row that settled nothing. The wait grows with it. */
    stalls: integer().notNull().default(0),
    copies: text({ mode: "json" }).$type<Copies>().notNull().default({}),
    createdAt: integer().notNull(),
    sentAt: integer(),
    /** Null once nothing more will be done unasked. */
    nextAt: integer(),
    settledAt: integer(),
  },
  (table) => [
    uniqueIndex("actions_key").on(table.workspaceId, table.key),
    uniqueIndex("actions_slot")
      .on(table.workspaceId, table.slot, table.position)
      .where(sql`slot <> ''`),
    index("actions_listing").on(table.workspaceId, table.id),
    index("actions_by_status").on(table.workspaceId, table.status, table.id).where(offCourse),
    index("actions_by_item").on(table.itemId, table.id),
    index("actions_waiting")
      .on(table.workspaceId, table.lane, table.nextAt, table.id)
      .where(sql`next_at is not null`),
    index("actions_old_notices").on(table.createdAt).where(sql`lane = 'webhooks'`),
  ],
);
export type ActionRow = typeof actions.$inferSelect;
export type OpenAction = ActionRow & { order: ActionOrder; nextAt: number };

/** Where notices go. A chat service's address is itself a credential, so only its host is shown. */
export const noticeHooks = sqliteTable(
  "notice_hooks",
  {
    ...ownedColumns(),
    /** Null for all of the workspace's notices. */
    projectId: text().references(() => projects.id, { onDelete: "cascade" }),
    host: text().notNull(),
    encryptedUrl: text().notNull(),
    encryptedSecret: text().notNull(),
    format: text().$type<NoticeFormat>().notNull(),
    kinds: text({ mode: "json" }).$type<NoticeKind[]>().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [
    index("notice_hooks_listing").on(table.workspaceId, table.id),
    index("notice_hooks_project").on(table.projectId),
  ],
);
export type NoticeHook = typeof noticeHooks.$inferSelect;
