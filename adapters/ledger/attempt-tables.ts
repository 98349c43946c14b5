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
import type { Attempt, FailureCategory } from "../../core/ledger/attempts/attempt.ts";
import type { Handoff } from "../../core/ledger/packets/handoff.ts";
import type { CostClass } from "../../core/ledger/runners.ts";
import { ownedColumns, workspaceColumn } from "../platform/tables.ts";
import { projectColumn, requirementColumn } from "./requirement-tables.ts";

export const attempts = sqliteTable(
  "attempts",
  {
    ...ownedColumns(),
    projectId: text().notNull(),
    requirementId: requirementColumn(),
    number: integer().notNull(),
    origin: text().$type<Attempt["origin"]>().notNull(),
    status: text().$type<Attempt["status"]>().notNull(),
    epoch: integer().notNull(),
    lane: integer(),
    version: integer().notNull(),
    head: text(),
    branch: text(),
    pullRequest: integer(),
    runner: text({ mode: "json" }).$type<Attempt["runner"]>(),
    leaseSeconds: integer(),
    leaseUntil: integer(),
    packetDigest: text(),
    stack: text({ mode: "json" }).$type<string[]>().notNull(),
    base: text({ mode: "json" }).$type<Attempt["base"]>(),
    checkpoints: integer().notNull(),
    stagnation: integer().notNull(),
    declaredTokens: integer().notNull(),
    declaredSpendUsd: real(),
    claims: text({ mode: "json" }).$type<Attempt["claims"]>().notNull(),
    ending: text({ mode: "json" }).$type<Attempt["ending"]>(),
    createdAt: integer().notNull(),
    startedAt: integer(),
    endedAt: integer(),
  },
  (table) => [
    uniqueIndex("attempts_number").on(table.requirementId, table.number),
    uniqueIndex("attempts_one_lease").on(table.requirementId).where(sql`status = 'running'`),
    uniqueIndex("attempts_lane").on(table.projectId, table.lane).where(sql`status = 'running'`),
    index("attempts_listing").on(table.workspaceId, table.id),
    index("attempts_by_status").on(table.workspaceId, table.status, table.id),
    index("attempts_by_project").on(table.projectId, table.id),
    index("attempts_queued").on(table.projectId, table.id).where(sql`status = 'queued'`),
  ],
);
export type AttemptRow = typeof attempts.$inferSelect;

const attemptColumn = () =>
  text()
    .notNull()
    .references(() => attempts.id, { onDelete: "cascade" });

export const checkpoints = sqliteTable(
  "checkpoints",
  {
    workspaceId: workspaceColumn(),
    attemptId: attemptColumn(),
    number: integer().notNull(),
    epoch: integer().notNull(),
    summary: text().notNull(),
    proof: text().notNull(),
    proofHash: text().notNull(),
    nextStep: text().notNull(),
    declaredTokens: integer().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.attemptId, table.number] }),
    index("checkpoints_workspace").on(table.workspaceId),
  ],
);
export type CheckpointRow = typeof checkpoints.$inferSelect;

/** One row for each failure fingerprint in a project. The occurrences are in the event logs. */
export const failures = sqliteTable(
  "failures",
  {
    workspaceId: workspaceColumn(),
    projectId: projectColumn(),
    fingerprint: text().notNull(),
    category: text().$type<FailureCategory>().notNull(),
    summary: text().notNull(),
    occurrences: integer().notNull(),
    lastRequirementId: text().notNull(),
    firstSeenAt: integer().notNull(),
    lastSeenAt: integer().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.projectId, table.fingerprint] }),
    index("failures_listing").on(
      table.workspaceId,
      table.occurrences,
      table.fingerprint,
      table.projectId,
    ),
  ],
);
export type FailureRow = typeof failures.$inferSelect;

export const handoffs = sqliteTable(
  "handoffs",
  {
    ...ownedColumns(),
    requirementId: requirementColumn(),
    payload: text({ mode: "json" }).$type<Handoff>().notNull(),
    createdBy: text().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [
    index("handoffs_listing").on(table.requirementId, table.id),
    index("handoffs_workspace").on(table.workspaceId),
  ],
);
export type HandoffRow = typeof handoffs.$inferSelect;

/** Which requirements have a blob of the `context` shelf attached. Retention spares those blobs. */
export const attachedContexts = sqliteTable(
  "attached_contexts",
  {
    workspaceId: workspaceColumn(),
    requirementId: requirementColumn(),
    digest: text().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.requirementId, table.digest] }),
    index("attached_contexts_digest").on(table.workspaceId, table.digest),
  ],
);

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
