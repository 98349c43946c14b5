import {
  index,
  integer,
  primaryKey,
  sqliteTable,
  text,
  uniqueIndex,
} from "drizzle-orm/sqlite-core";
import type { Decision, ReleaseState } from "../../core/ledger/requirements/requirement.ts";
import type { SignIn } from "../../core/platform/access.ts";
import { ownedColumns, workspaceColumn } from "../platform/tables.ts";
import { projectColumn, requirementColumn } from "./requirement-tables.ts";

// How attempts ended. The witness writes these rows, and the ledger reads them: a refusal's reason
// goes into the next packet, and a stalled release explains why its dependents wait.

/** Acceptances and refusals alike. The judge's name and reason are disclosures. */
export const verdicts = sqliteTable(
  "verdicts",
  {
    ...ownedColumns(),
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
    /** The door as the judge saw it. Its shape is the witness's. */
    dossier: text({ mode: "json" }).notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [
    uniqueIndex("verdicts_once").on(table.attemptId),
    index("verdicts_by_requirement").on(table.requirementId, table.id),
    index("verdicts_project").on(table.projectId),
    index("verdicts_workspace").on(table.workspaceId),
  ],
);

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

/** One for each constat. The requirement's item keeps it. */
export const releases = sqliteTable(
  "releases",
  {
    ...ownedColumns(),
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

export type ReleaseRow = typeof releases.$inferSelect;
