import { sql } from "drizzle-orm";
import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { WorkName } from "../../../core/forges/forge.ts";
import type { PollMark } from "../../../core/polling/poll.ts";
import type { Revision } from "../../../core/polling/revision.ts";
import { projects } from "../projects/tables.ts";
import { workspaceColumn } from "../workspaces/tables.ts";

const projectColumn = () =>
  text()
    .notNull()
    .references(() => projects.id, { onDelete: "cascade" });

/** One row for each project. */
export const polls = sqliteTable(
  "polls",
  {
    projectId: projectColumn().primaryKey(),
    workspaceId: workspaceColumn(),
    /** Null while the sweep is to leave the project alone. */
    dueAt: integer(),
    /** A kind has no mark until its baseline is recorded. */
    marks: text({ mode: "json" })
      .$type<Partial<Record<WorkName["kind"], PollMark>>>()
      .notNull()
      .default({}),
    polledAt: integer(),
    /** When a poll last found a change that no webhook had told. */
    missedAt: integer(),
    /** Why the newest poll failed, if it did. */
    failure: text(),
  },
  (table) => [index("polls_due").on(table.dueAt).where(sql`due_at is not null`)],
);
export type PollRow = typeof polls.$inferSelect;

/** Work as a poll last saw it. Closed work is dropped once no poll will list it again. */
export const polledWork = sqliteTable(
  "polled_work",
  {
    workspaceId: workspaceColumn(),
    projectId: projectColumn(),
    kind: text().$type<WorkName["kind"]>().notNull(),
    number: integer().notNull(),
    revision: text({ mode: "json" }).$type<Revision>().notNull(),
    /** The forge's time of the last change of closed work. Null while it is open. */
    closedAt: integer(),
    /** When its head was first seen. Null once that head's checks are no longer followed. */
    pushedAt: integer(),
    /** A digest of the checks that had ended at the last look, and when that was. */
    checks: text(),
    checkedAt: integer(),
  },
  (table) => [
    primaryKey({ columns: [table.projectId, table.kind, table.number] }),
    index("polled_work_closed")
      .on(table.projectId, table.closedAt)
      .where(sql`closed_at is not null`),
    index("polled_work_followed")
      .on(table.projectId, table.checkedAt)
      .where(sql`pushed_at is not null`),
  ],
);
export type PolledWork = typeof polledWork.$inferSelect;
