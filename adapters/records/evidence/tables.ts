import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Evidence } from "../../../core/evidence/evidence.ts";
import type { Upload } from "../../../core/evidence/upload.ts";
import { requirementColumn } from "../requirements/tables.ts";
import { projectColumn } from "../witness/tables.ts";
import { workspaceColumn } from "../workspaces/tables.ts";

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
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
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
