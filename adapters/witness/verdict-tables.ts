import {
  index,
  integer,
  primaryKey,
  sqliteTable,
  text,
  uniqueIndex,
} from "drizzle-orm/sqlite-core";
import type { SignIn } from "../../core/platform/access.ts";
import type { DsseEnvelope } from "../../core/witness/constats/constat.ts";
import type { Dossier } from "../../core/witness/door/door.ts";
import type { ReleaseState } from "../../core/witness/release.ts";
import type { Decision } from "../../core/witness/verdict.ts";
import { requirementColumn } from "../ledger/requirement-tables.ts";
import { workspaceColumn } from "../platform/tables.ts";
import { projectColumn } from "./evidence-tables.ts";

/** Acceptances and refusals alike. The judge's name and reason are disclosures. */
export const verdicts = sqliteTable(
  "verdicts",
  {
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    projectId: projectColumn(),
    requirementId: requirementColumn(),
    attemptId: text().notNull(),
    decision: text().$type<Decision>().notNull(),
    judgeId: text().notNull(),
    signIn: text().$type<SignIn>().notNull(),
    nameDigest: text().notNull(),
    reasonDigest: text().notNull(),
    /** Set when a passkey confirmed it. */
    proofDigest: text(),
    /** The door as the judge saw it. */
    dossier: text({ mode: "json" }).$type<Dossier>().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [
    uniqueIndex("verdicts_once").on(table.attemptId),
    index("verdicts_by_requirement").on(table.requirementId, table.id),
    index("verdicts_project").on(table.projectId),
    index("verdicts_workspace").on(table.workspaceId),
  ],
);
export type VerdictRow = typeof verdicts.$inferSelect;

export const verdictColumn = () =>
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
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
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

/** A member's name and words, under the salted digests that immutable records hold. */
export const disclosures = sqliteTable(
  "disclosures",
  {
    workspaceId: workspaceColumn(),
    digest: text().notNull(),
    /** No foreign key: a member who leaves stays on the record until they are erased. */
    memberId: text().notNull(),
    salt: text().notNull(),
    text: text().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.workspaceId, table.digest] }),
    index("disclosures_member").on(table.workspaceId, table.memberId),
  ],
);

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
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    constatId: text()
      .notNull()
      .references(() => constats.id, { onDelete: "cascade" }),
    hash: text().notNull().unique(),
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

/** One for each constat. The requirement's item keeps it. */
export const releases = sqliteTable(
  "releases",
  {
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    projectId: projectColumn(),
    requirementId: requirementColumn(),
    reference: text().notNull(),
    constat: integer().notNull(),
    state: text().$type<ReleaseState>().notNull(),
    reason: text(),
    /** The member whose words the reason is. Erasing them removes it. */
    waivedBy: text(),
    pullRequest: integer(),
    head: text(),
    mergeCommit: text(),
    liveCommit: text(),
    updatedAt: integer().notNull(),
  },
  (table) => [
    index("releases_listing").on(table.projectId, table.constat),
    index("releases_by_state").on(table.projectId, table.state, table.constat),
    index("releases_requirement").on(table.requirementId),
    index("releases_workspace").on(table.workspaceId),
  ],
);
