import { index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type { Actor, Role, TokenKind } from "../../../core/workspaces/access.ts";
import type { FeedbackMode } from "../../../core/workspaces/settings.ts";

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
});
export type Workspace = typeof workspaces.$inferSelect;

/** Every tenant table has this column. Export and deletion find their tables by it. */
export const workspaceColumn = () =>
  text()
    .notNull()
    .references(() => workspaces.id, { onDelete: "cascade" });

export const members = sqliteTable(
  "members",
  {
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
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
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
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
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    name: text().notNull(),
    subject: text().notNull(),
    actor: text({ mode: "json" }).$type<Actor>().notNull(),
    data: text({ mode: "json" }).$type<Record<string, unknown>>().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [index("audit_events_listing").on(table.workspaceId, table.id)],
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
