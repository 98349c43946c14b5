import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { FeedbackMode } from "../../../core/platform/settings.ts";
import { members, workspaceColumn } from "../../platform/tables.ts";
import { projects } from "../../workspaces/tables.ts";

/** Modes that are set. Whatever has no row inherits. */
export const feedbackModes = sqliteTable(
  "feedback_modes",
  {
    workspaceId: workspaceColumn(),
    /** Empty for the whole workspace. */
    projectId: text().notNull(),
    level: text().$type<"practice" | "group" | "project">().notNull(),
    /** The practice's or the group's slug. Empty at the level of a project. */
    name: text().notNull(),
    mode: text().$type<FeedbackMode>().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.workspaceId, table.projectId, table.level, table.name] }),
  ],
);

/** Developers who want no feedback on their work. Their page and conversation go on. */
export const feedbackOptOuts = sqliteTable("feedback_opt_outs", {
  memberId: text()
    .primaryKey()
    .references(() => members.id, { onDelete: "cascade" }),
  workspaceId: workspaceColumn(),
  createdAt: integer().notNull(),
});

export const standingExceptions = sqliteTable(
  "standing_exceptions",
  {
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    projectId: text()
      .notNull()
      .references(() => projects.id, { onDelete: "cascade" }),
    practice: text().notNull(),
    problem: text().notNull(),
    paths: text(),
    reason: text().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [
    index("standing_exceptions_listing").on(table.workspaceId, table.id),
    index("standing_exceptions_by_project").on(table.projectId),
  ],
);
export type ExceptionRow = typeof standingExceptions.$inferSelect;
