import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { StagedObservation } from "../../../core/review/scans/commands.ts";
import type { FileEntry, FileState, ScanOrder, Tally } from "../../../core/review/scans/scan.ts";
import { ownedColumns, workspaceColumn } from "../../platform/tables.ts";
import { projects } from "../../workspaces/tables.ts";
import { reviews } from "../examine/tables.ts";

/** What a scan adds to its row in `reviews`. */
export const scans = sqliteTable(
  "scans",
  {
    id: text()
      .primaryKey()
      .references(() => reviews.id, { onDelete: "cascade" }),
    workspaceId: workspaceColumn(),
    projectId: text().notNull(),
    order: text({ mode: "json" }).$type<ScanOrder>().notNull(),
    resumes: text(),
    tally: text({ mode: "json" }).$type<Tally>().notNull(),
    inventoryKept: integer({ mode: "boolean" }).notNull(),
  },
  (table) => [
    index("scans_listing").on(table.workspaceId, table.id),
    index("scans_by_project").on(table.projectId, table.id),
  ],
);
export type ScanRow = typeof scans.$inferSelect;

export const scanFiles = sqliteTable(
  "scan_files",
  {
    workspaceId: workspaceColumn(),
    scanId: text()
      .notNull()
      .references(() => scans.id, { onDelete: "cascade" }),
    path: text().notNull(),
    digest: text(),
    state: text().$type<FileState>().notNull(),
    reason: text(),
    entries: text({ mode: "json" }).$type<FileEntry[]>().notNull(),
    problems: integer().notNull(),
    /** Nobody sees these. The seal moves them to `observations`. */
    staged: text({ mode: "json" }).$type<StagedObservation[]>(),
  },
  (table) => [
    primaryKey({ columns: [table.scanId, table.path] }),
    index("scan_files_by_state").on(table.scanId, table.state, table.path),
    index("scan_files_by_digest").on(table.scanId, table.digest),
  ],
);
export type ScanFileRow = typeof scanFiles.$inferSelect;

export const schedules = sqliteTable(
  "schedules",
  {
    ...ownedColumns(),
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
