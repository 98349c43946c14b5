import {
  index,
  integer,
  primaryKey,
  sqliteTable,
  text,
  uniqueIndex,
} from "drizzle-orm/sqlite-core";
import type { Dossier } from "../../../core/door/door.ts";
import type { Decision } from "../../../core/verdicts/verdict.ts";
import type { SignIn } from "../../../core/workspaces/access.ts";
import { requirementColumn } from "../requirements/tables.ts";
import { projectColumn } from "../witness/tables.ts";
import { workspaceColumn } from "../workspaces/tables.ts";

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
