import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { CostClass } from "../../../core/runners/profile.ts";
import { projectColumn } from "../requirements/tables.ts";
import { workspaceColumn } from "../workspaces/tables.ts";

/** Each runner's latest declaration. A standing one repeats it, which is how it is known to be there. */
export const runners = sqliteTable(
  "runners",
  {
    /** Derived from the project, the caller and the name, so nobody can declare for another. */
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    projectId: projectColumn(),
    name: text().notNull(),
    kinds: text({ mode: "json" }).$type<string[]>().notNull(),
    contextBytes: integer(),
    costClass: text().$type<CostClass>().notNull(),
    presence: text().$type<"standing" | "passing" | "silent">().notNull(),
    declaredAt: integer().notNull(),
    expiresAt: integer().notNull(),
  },
  (table) => [
    index("runners_listing").on(table.workspaceId, table.declaredAt, table.id),
    index("runners_by_project").on(table.projectId, table.declaredAt, table.id),
    index("runners_standing").on(table.declaredAt).where(sql`presence = 'standing'`),
    index("runners_expiry").on(table.expiresAt),
  ],
);
export type RunnerRow = typeof runners.$inferSelect;
