import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { projects } from "../projects/tables.ts";
import { workspaceColumn } from "../workspaces/tables.ts";

export const schedules = sqliteTable(
  "schedules",
  {
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    projectId: text()
      .notNull()
      .references(() => projects.id, { onDelete: "cascade" }),
    covers: text().$type<"scan" | "open_pull_requests" | "open_issues">().notNull(),
    cron: text().notNull(),
    timezone: text().notNull(),
    nextAt: integer(),
    lastAt: integer(),
    /** What the last round started, or why it started nothing. */
    lastOutcome: text(),
    createdAt: integer().notNull(),
  },
  (table) => [
    index("schedules_listing").on(table.workspaceId, table.id),
    index("schedules_project").on(table.projectId),
    index("schedules_due").on(table.nextAt),
  ],
);
export type Schedule = typeof schedules.$inferSelect;
