import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Dossier } from "../../../core/door/door.ts";
import { requirementColumn } from "../requirements/tables.ts";
import { projectColumn } from "../witness/tables.ts";
import { workspaceColumn } from "../workspaces/tables.ts";

/** The newest dossier of each requirement that has had a finished attempt. */
export const doors = sqliteTable(
  "doors",
  {
    requirementId: requirementColumn().primaryKey(),
    workspaceId: workspaceColumn(),
    projectId: projectColumn(),
    pullRequest: integer(),
    /** Null while the door is shut. */
    openedAt: integer(),
    dossier: text({ mode: "json" }).$type<Dossier>().notNull(),
  },
  (table) => [
    index("doors_open")
      .on(table.workspaceId, table.openedAt, table.requirementId)
      .where(sql`opened_at is not null`),
    index("doors_by_pull_request").on(table.projectId, table.pullRequest),
    index("doors_workspace").on(table.workspaceId),
  ],
);
