import {
  index,
  integer,
  primaryKey,
  sqliteTable,
  text,
  uniqueIndex,
} from "drizzle-orm/sqlite-core";
import type { SignIn } from "../../core/platform/access.ts";
import { members, ownedColumns, workspaceColumn, workspaces } from "../platform/tables.ts";

export const connections = sqliteTable(
  "connections",
  {
    ...ownedColumns(),
    forge: text().notNull(),
    apiUrl: text().notNull(),
    encryptedToken: text(),
    /** Enough of its SHA-256 to know the token again. */
    tokenDigest: text(),
    encryptedWebhookSecret: text().notNull(),
    /** A webhook that arrived before this says nothing of the present secret. */
    secretReplacedAt: integer(),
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

/** The audit log never changes, so a removed member's name is kept here, where it can be erased. */
export const formerMembers = sqliteTable(
  "former_members",
  { ...ownedColumns(), name: text().notNull() },
  (table) => [index("former_members_workspace").on(table.workspaceId)],
);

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

export const projects = sqliteTable(
  "projects",
  {
    ...ownedColumns(),
    slug: text().notNull(),
    connectionId: text().references(() => connections.id),
    /** The forge's path, such as `owner/name`. It follows renames; `repositoryId` never changes. */
    repository: text(),
    repositoryId: text(),
    /** The app installation that reaches the repository. */
    installationId: text(),
    /** Whether the sweep compares the project with its forge. */
    polling: integer({ mode: "boolean" }).notNull().default(true),
    lanes: integer().notNull(),
    createdAt: integer().notNull(),
    /** A deleted project stays, under another slug, only to hold its constats. */
    deletedAt: integer(),
  },
  (table) => [
    uniqueIndex("projects_slug").on(table.workspaceId, table.slug),
    uniqueIndex("projects_repository").on(table.connectionId, table.repositoryId),
    index("projects_listing").on(table.workspaceId, table.id),
  ],
);
export type Project = typeof projects.$inferSelect;

/** A member's standing in one project: its judge, or a reader of its constats. */
export const projectGrants = sqliteTable(
  "project_grants",
  {
    workspaceId: workspaceColumn(),
    projectId: text()
      .notNull()
      .references(() => projects.id, { onDelete: "cascade" }),
    memberId: text()
      .notNull()
      .references(() => members.id, { onDelete: "cascade" }),
    standing: text().$type<"judge" | "reader">().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.projectId, table.memberId, table.standing] }),
    index("project_grants_member").on(table.memberId),
  ],
);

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
