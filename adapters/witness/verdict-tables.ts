import {
  index,
  integer,
  primaryKey,
  sqliteTable,
  text,
  uniqueIndex,
} from "drizzle-orm/sqlite-core";
import type { DsseEnvelope } from "../../core/witness/constats/constat.ts";
import type { Dossier } from "../../core/witness/door/door.ts";
import { verdicts } from "../ledger/outcome-tables.ts";
import { projectColumn } from "../ledger/requirement-tables.ts";
import { ownedColumns, workspaceColumn } from "../platform/tables.ts";

export type VerdictRow = typeof verdicts.$inferSelect & { dossier: Dossier };

const verdictColumn = () =>
  text()
    .notNull()
    .references(() => verdicts.id, { onDelete: "cascade" });

/** The stored files that a verdict was given on. Retention spares them. */
export const citedBlobs = sqliteTable(
  "cited_blobs",
  {
    workspaceId: workspaceColumn(),
    verdictId: verdictColumn(),
    digest: text().notNull(),
    mediaType: text().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.verdictId, table.digest] }),
    index("cited_blobs_digest").on(table.workspaceId, table.digest),
  ],
);

/** A trigger lets in only the next number of a project, chained to the one before. */
export const constats = sqliteTable(
  "constats",
  {
    ...ownedColumns(),
    projectId: projectColumn(),
    number: integer().notNull(),
    digest: text().notNull(),
    previous: text(),
    verdictId: verdictColumn(),
    requirementId: text().notNull(),
    reference: text().notNull(),
    title: text().notNull(),
    commitSha: text(),
    /** The digests of its disclosures. */
    disclosable: text({ mode: "json" }).$type<string[]>().notNull(),
    createdAt: integer().notNull(),
    envelope: text({ mode: "json" }).$type<DsseEnvelope>().notNull(),
  },
  (table) => [
    uniqueIndex("constats_number").on(table.projectId, table.number),
    uniqueIndex("constats_verdict").on(table.verdictId),
    index("constats_workspace").on(table.workspaceId),
  ],
);
export type ConstatRow = typeof constats.$inferSelect;

/** The public halves of the keys that have signed, or been retired. No private key is stored. */
export const signingKeys = sqliteTable(
  "signing_keys",
  {
    workspaceId: workspaceColumn(),
    keyId: text().notNull(),
    generation: integer().notNull(),
    x: text().notNull(),
    retiredAt: integer(),
  },
  (table) => [primaryKey({ columns: [table.workspaceId, table.keyId] })],
);

/** Revocable links that show one constat to someone with no account. */
export const constatLinks = sqliteTable(
  "constat_links",
  {
    ...ownedColumns(),
    constatId: text()
      .notNull()
      .references(() => constats.id, { onDelete: "cascade" }),
    hash: text().notNull().unique(),
    label: text(),
    createdBy: text().notNull(),
    createdAt: integer().notNull(),
    expiresAt: integer(),
    revokedAt: integer(),
  },
  (table) => [
    index("constat_links_listing").on(table.constatId, table.id),
    index("constat_links_workspace").on(table.workspaceId),
  ],
);

export type LinkRow = typeof constatLinks.$inferSelect;
