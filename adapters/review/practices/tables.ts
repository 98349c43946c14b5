import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Actor } from "../../../core/platform/access.ts";
import type { Definition } from "../../../core/review/practices/definition.ts";
import type { FollowedFile } from "../../../core/review/practices/resolve.ts";
import type { ReviewScope } from "../../../core/review/practices/scope.ts";
import { ownedColumns, workspaceColumn } from "../../platform/tables.ts";
import { projects } from "../../workspaces/tables.ts";

/** Every version that this deployment has shipped, so that an upgrade leaves old ones readable. */
export const catalogueVersions = sqliteTable("catalogue_versions", {
  id: text().primaryKey(),
  practice: text().notNull(),
  definition: text({ mode: "json" }).$type<Definition>().notNull(),
});

export const practiceVersions = sqliteTable(
  "practice_versions",
  {
    ...ownedColumns(),
    practice: text().notNull(),
    definition: text({ mode: "json" }).$type<Definition>().notNull(),
    /** The catalogue's version of the practice when this one was written. */
    catalogueVersionId: text(),
    createdBy: text({ mode: "json" }).$type<Actor>().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [index("practice_versions_listing").on(table.workspaceId, table.practice, table.id)],
);

/** Null for a choice of the whole workspace. */
const projectColumn = () => text().references(() => projects.id, { onDelete: "cascade" });

export const practiceChoices = sqliteTable(
  "practice_choices",
  {
    /** Derived from the workspace, the project and the practice. */
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    projectId: projectColumn(),
    practice: text().notNull(),
    enabled: integer({ mode: "boolean" }),
    versionId: text().references(() => practiceVersions.id, { onDelete: "cascade" }),
  },
  (table) => [
    index("practice_choices_place").on(table.workspaceId, table.projectId),
    index("practice_choices_project").on(table.projectId),
    index("practice_choices_version").on(table.versionId),
  ],
);

export const reviewScopes = sqliteTable(
  "review_scopes",
  {
    /** The project's id, or else the workspace's. */
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    projectId: projectColumn(),
    settings: text({ mode: "json" }).$type<Partial<ReviewScope>>().notNull(),
  },
  (table) => [
    index("review_scopes_workspace").on(table.workspaceId),
    index("review_scopes_project").on(table.projectId),
  ],
);

/** The projects that follow `.assay/practices/` on their default branch, and what was last read there. */
export const followedPractices = sqliteTable(
  "followed_practices",
  {
    projectId: projectColumn().primaryKey(),
    workspaceId: workspaceColumn(),
    commit: text(),
    files: text({ mode: "json" }).$type<FollowedFile[]>().notNull(),
    /** Why the folder could not be read since. */
    fault: text(),
    readAt: integer(),
  },
  (table) => [index("followed_practices_workspace").on(table.workspaceId)],
);
export type Following = typeof followedPractices.$inferSelect;
