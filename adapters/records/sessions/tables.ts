import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { SignIn } from "../../../core/workspaces/access.ts";
import { members, workspaces } from "../workspaces/tables.ts";

const holderColumns = () => ({
  workspaceId: text().references(() => workspaces.id, { onDelete: "cascade" }),
  memberId: text().references(() => members.id, { onDelete: "cascade" }),
  adminTokenHash: text(),
});

/** One row for each seat that a browser's cookie holds. */
export const sessions = sqliteTable(
  "sessions",
  {
    /** Derived from the proof that opened it, so that no proof opens two. */
    id: text().primaryKey(),
    hash: text().notNull(),
    ...holderColumns(),
    signIn: text().$type<SignIn>().notNull(),
    expiresAt: integer().notNull(),
  },
  (table) => [
    index("sessions_hash").on(table.hash),
    index("sessions_workspace").on(table.workspaceId),
    index("sessions_member").on(table.memberId),
    index("sessions_expiry").on(table.expiresAt),
  ],
);

export const signInLinks = sqliteTable(
  "sign_in_links",
  { hash: text().primaryKey(), ...holderColumns(), expiresAt: integer().notNull() },
  (table) => [
    index("sign_in_links_workspace").on(table.workspaceId),
    index("sign_in_links_member").on(table.memberId),
    index("sign_in_links_expiry").on(table.expiresAt),
  ],
);

export const passkeys = sqliteTable(
  "passkeys",
  {
    /** The credential's id, in base64url. */
    id: text().primaryKey(),
    ...holderColumns(),
    name: text().notNull(),
    publicKey: text().notNull(),
    counter: integer().notNull(),
    createdAt: integer().notNull(),
    usedAt: integer(),
  },
  (table) => [
    index("passkeys_workspace").on(table.workspaceId),
    index("passkeys_holder").on(table.memberId, table.adminTokenHash),
  ],
);
export type Passkey = typeof passkeys.$inferSelect;
