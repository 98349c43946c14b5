import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { ReleaseState } from "../../../core/releases/release.ts";
import { requirementColumn } from "../requirements/tables.ts";
import { projectColumn } from "../witness/tables.ts";
import { workspaceColumn } from "../workspaces/tables.ts";

/** One for each constat. The requirement's item keeps it. */
export const releases = sqliteTable(
  "releases",
  {
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    projectId: projectColumn(),
    requirementId: requirementColumn(),
    reference: text().notNull(),
    constat: integer().notNull(),
    state: text().$type<ReleaseState>().notNull(),
    reason: text(),
    /** The member whose words the reason is. Erasing them removes it. */
    waivedBy: text(),
    pullRequest: integer(),
    head: text(),
    mergeCommit: text(),
    liveCommit: text(),
    updatedAt: integer().notNull(),
  },
  (table) => [
    index("releases_listing").on(table.projectId, table.constat),
    index("releases_by_state").on(table.projectId, table.state, table.constat),
    index("releases_requirement").on(table.requirementId),
    index("releases_workspace").on(table.workspaceId),
  ],
);
