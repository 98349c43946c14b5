import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { ForgeName } from "../../../core/forges/access.ts";
import { members, workspaceColumn } from "../workspaces/tables.ts";

export const connections = sqliteTable(
  "connections",
  {
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    forge: text().$type<ForgeName>().notNull(),
    apiUrl: text().notNull(),
    encryptedToken: text(),
    /** Enough of its SHA-256 to know the token again. */
    tokenDigest: text(),
    encryptedWebhookSecret: text().notNull(),
    appId: text(),
    encryptedAppKey: text(),
    /** The forge account that Assay acts as, once the forge has been asked. */
    accountId: text(),
    accountLogin: text(),
    /** Set when the forge rejects the credentials, and cleared when it takes them again. */
    brokenAt: integer(),
    createdAt: integer().notNull(),
  },
  (table) => [index("connections_listing").on(table.workspaceId, table.id)],
);
export type Connection = typeof connections.$inferSelect;

/** Which forge account is which member. A link is made only by proof or by an admin. */
export const forgeAccounts = sqliteTable(
  "forge_accounts",
  {
    workspaceId: workspaceColumn(),
    connectionId: text()
      .notNull()
      .references(() => connections.id, { onDelete: "cascade" }),
    /** The forge's own id of the user, which survives a change of login. */
    accountId: text().notNull(),
    login: text().notNull(),
    memberId: text()
      .notNull()
      .references(() => members.id, { onDelete: "cascade" }),
  },
  (table) => [
    primaryKey({ columns: [table.connectionId, table.accountId] }),
    index("forge_accounts_account").on(table.accountId),
    index("forge_accounts_member").on(table.memberId),
  ],
);
