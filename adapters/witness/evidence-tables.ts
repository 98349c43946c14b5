import { sql } from "drizzle-orm";
import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Dossier } from "../../core/witness/door/door.ts";
import type { Evidence, Upload } from "../../core/witness/evidence/evidence.ts";
import type { WitnessSettings } from "../../core/witness/settings.ts";
import { projectColumn, requirementColumn } from "../ledger/requirement-tables.ts";
import { ownedColumns, workspaceColumn } from "../platform/tables.ts";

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

/** What CI gave for a commit. It may come before any attempt names that commit. */
export const uploads = sqliteTable(
  "uploads",
  {
    /** Derived from the content, so that a repeated upload adds nothing. */
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    projectId: projectColumn(),
    commitSha: text().notNull(),
    /** The forge's artifact that held it. Null for one that was pushed. */
    artifactId: text(),
    upload: text({ mode: "json" }).$type<Upload>().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [
    index("uploads_by_commit").on(table.projectId, table.commitSha, table.artifactId),
    index("uploads_age").on(table.createdAt),
    index("uploads_workspace").on(table.workspaceId),
  ],
);
export type UploadRow = typeof uploads.$inferSelect;

/** Everything ever observed of a requirement's attempts, stale or not. */
export const evidencePieces = sqliteTable(
  "evidence_pieces",
  {
    ...ownedColumns(),
    requirementId: requirementColumn(),
    attemptId: text().notNull(),
    blobDigest: text(),
    piece: text({ mode: "json" }).$type<Evidence>().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [
    index("evidence_pieces_listing").on(table.requirementId, table.createdAt, table.id),
    index("evidence_pieces_blob").on(table.workspaceId, table.blobDigest),
  ],
);
