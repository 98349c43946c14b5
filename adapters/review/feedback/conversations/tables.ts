import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { TurnStatus } from "../../../../core/review/feedback/conversations/turn.ts";
import { members, workspaceColumn } from "../../../platform/tables.ts";

/** What a member says here is in no event and no log, and goes when they or it are removed. */
export const conversations = sqliteTable(
  "conversations",
  {
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    memberId: text()
      .notNull()
      .references(() => members.id, { onDelete: "cascade" }),
    title: text().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [index("conversations_listing").on(table.memberId, table.id)],
);
export type ConversationRow = typeof conversations.$inferSelect;

export const conversationTurns = sqliteTable(
  "conversation_turns",
  {
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    conversationId: text()
      .notNull()
      .references(() => conversations.id, { onDelete: "cascade" }),
    question: text().notNull(),
    answer: text().notNull(),
    status: text().$type<TurnStatus>().notNull(),
    stopReason: text(),
    stopDetail: text(),
    epoch: integer().notNull(),
    createdAt: integer().notNull(),
    endedAt: integer(),
  },
  (table) => [
    index("conversation_turns_listing").on(table.conversationId, table.id),
    uniqueIndex("conversation_turns_one_running")
      .on(table.conversationId)
      .where(sql`status = 'running'`),
  ],
);
export type TurnRow = typeof conversationTurns.$inferSelect;
