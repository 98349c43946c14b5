import {
  index,
  integer,
  primaryKey,
  sqliteTable,
  text,
  uniqueIndex,
} from "drizzle-orm/sqlite-core";
import { connections } from "../connections/tables.ts";
import { members, workspaceColumn } from "../workspaces/tables.ts";

export const projects = sqliteTable(
  "projects",
  {
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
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
