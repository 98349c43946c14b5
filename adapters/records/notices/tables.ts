import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { NoticeFormat } from "../../../core/notices/message.ts";
import type { NoticeKind } from "../../../core/notices/notice.ts";
import { projects } from "../projects/tables.ts";
import { workspaceColumn } from "../workspaces/tables.ts";

/** Where notices go. A chat service's address is itself a credential, so only its host is shown. */
export const noticeHooks = sqliteTable(
  "notice_hooks",
  {
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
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
