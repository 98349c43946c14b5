import { index, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { WitnessSettings } from "../../../core/witness/settings.ts";
import { projects } from "../projects/tables.ts";
import { workspaceColumn } from "../workspaces/tables.ts";

export const projectColumn = () =>
  text()
    .notNull()
    .references(() => projects.id, { onDelete: "cascade" });

/** A project with no row has the defaults. */
export const projectWitnesses = sqliteTable(
  "project_witnesses",
  {
    workspaceId: workspaceColumn(),
    projectId: projectColumn().primaryKey(),
    settings: text({ mode: "json" }).$type<WitnessSettings>().notNull(),
  },
  (table) => [index("project_witnesses_workspace").on(table.workspaceId)],
);
