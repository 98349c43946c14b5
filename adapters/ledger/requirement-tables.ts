import { sql } from "drizzle-orm";
import {
  index,
  integer,
  primaryKey,
  real,
  sqliteTable,
  text,
  uniqueIndex,
} from "drizzle-orm/sqlite-core";
import type { FailureCategory } from "../../core/ledger/attempts/attempt.ts";
import type { Envelope } from "../../core/ledger/requirements/envelope.ts";
import type { RequirementState } from "../../core/ledger/requirements/requirement.ts";
import type { ScopeLock } from "../../core/ledger/requirements/scope.ts";
import type { Words } from "../../core/ledger/requirements/words.ts";
import { itemColumn, ownedColumns, workspaceColumn } from "../platform/tables.ts";
import { projects } from "../workspaces/tables.ts";

export const projectColumn = () =>
  text()
    .notNull()
    .references(() => projects.id, { onDelete: "cascade" });

/** What lists, claims and triggers need of a requirement. All of it is in its item's state. */
export const requirements = sqliteTable(
  "requirements",
  {
    ...ownedColumns(),
    projectId: projectColumn(),
    itemId: itemColumn(),
    number: integer().notNull(),
    key: text(),
    state: text().$type<RequirementState>().notNull(),
    version: integer().notNull(),
    title: text().notNull(),
    kind: text().notNull(),
    priority: integer().notNull(),
    tags: text({ mode: "json" }).$type<string[]>().notNull(),
    owner: text(),
    authorId: text().notNull(),
    scopeKeys: text({ mode: "json" }).$type<string[]>().notNull(),
    locks: text({ mode: "json" }).$type<ScopeLock[]>().notNull(),
    stacking: integer({ mode: "boolean" }).notNull(),
    spendUsd: real().notNull(),
    mandatoryBytes: integer().notNull(),
    /** Approved, and held back by nothing of its own. Others' work and lanes may still hold it. */
    offered: integer({ mode: "boolean" }).notNull(),
    epoch: integer().notNull(),
    attemptId: text(),
    failure: text().$type<FailureCategory>(),
    settled: text().$type<"merged" | "waived">(),
    declaredTokens: integer().notNull(),
    createdAt: integer().notNull(),
    updatedAt: integer().notNull(),
  },
  (table) => [
    uniqueIndex("requirements_number").on(table.projectId, table.number),
    uniqueIndex("requirements_key").on(table.projectId, table.key).where(sql`key is not null`),
    uniqueIndex("requirements_item").on(table.itemId),
    index("requirements_listing").on(table.workspaceId, table.createdAt, table.id),
    index("requirements_by_project").on(table.projectId, table.createdAt, table.id),
    index("requirements_by_state").on(table.workspaceId, table.state, table.createdAt, table.id),
    index("requirements_board").on(table.projectId, table.state, table.createdAt, table.id),
    index("requirements_offered")
      .on(table.projectId, sql`priority desc`, table.number)
      .where(sql`offered = 1`),
  ],
);
export type RequirementRow = typeof requirements.$inferSelect;

export const requirementColumn = () =>
  text()
    .notNull()
    .references(() => requirements.id, { onDelete: "cascade" });

/** Each approval's frozen words and envelope. */
export const approvals = sqliteTable(
  "approvals",
  {
    workspaceId: workspaceColumn(),
    requirementId: requirementColumn(),
    version: integer().notNull(),
    words: text({ mode: "json" }).$type<Words>().notNull(),
    envelope: text({ mode: "json" }).$type<Envelope>().notNull(),
    digest: text().notNull(),
    approvedBy: text(),
    createdAt: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.requirementId, table.version] }),
    index("approvals_workspace").on(table.workspaceId),
  ],
);

export const dependencies = sqliteTable(
  "dependencies",
  {
    workspaceId: workspaceColumn(),
    requirementId: requirementColumn(),
    dependsOnId: requirementColumn(),
  },
  (table) => [
    primaryKey({ columns: [table.requirementId, table.dependsOnId] }),
    index("dependencies_dependents").on(table.dependsOnId),
    index("dependencies_workspace").on(table.workspaceId),
  ],
);

/** The locks of the requirements that hold their scope keys. A trigger refuses an overlap. */
export const scopeHolds = sqliteTable(
  "scope_holds",
  {
    workspaceId: workspaceColumn(),
    projectId: text().notNull(),
    requirementId: requirementColumn(),
    path: text().notNull(),
    whole: integer({ mode: "boolean" }).notNull(),
    /** The requirements beneath the holder, with which it shares keys. */
    stack: text({ mode: "json" }).$type<string[]>().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.requirementId, table.path] }),
    index("scope_holds_path").on(table.projectId, table.path, table.whole),
    index("scope_holds_workspace").on(table.workspaceId),
  ],
);

/** The last number that each project gave out. */
export const requirementNumbers = sqliteTable("requirement_numbers", {
  workspaceId: workspaceColumn(),
  projectId: projectColumn().primaryKey(),
  last: integer().notNull(),
});

/** Requirements by state. Triggers keep it, so that status costs the same at any size. */
export const requirementCounts = sqliteTable(
  "requirement_counts",
  {
    workspaceId: workspaceColumn(),
    projectId: projectColumn(),
    state: text().$type<RequirementState>().notNull(),
    count: integer().notNull(),
    declaredTokens: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.projectId, table.state] }),
    index("requirement_counts_workspace").on(table.workspaceId),
  ],
);
