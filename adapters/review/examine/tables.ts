import { sql } from "drizzle-orm";
import {
  index,
  integer,
  primaryKey,
  sqliteTable,
  text,
  uniqueIndex,
} from "drizzle-orm/sqlite-core";
import type {
  Coverage,
  Example,
  Outcome,
  Problem,
  RefutedClaim,
  SettledPart,
} from "../../../core/review/examine/observation.ts";
import type {
  ListedPractice,
  PracticeResult,
  ReviewOrigin,
  ReviewStatus,
} from "../../../core/review/examine/review.ts";
import { itemColumn, ownedColumns, workspaceColumn } from "../../platform/tables.ts";

/** A list of practices at their versions, which every review of that list shares. */
export const rosters = sqliteTable(
  "rosters",
  {
    workspaceId: workspaceColumn(),
    id: text().notNull(),
    members: text({ mode: "json" }).$type<[practice: string, versionId: string][]>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.workspaceId, table.id] })],
);

export const reviews = sqliteTable(
  "reviews",
  {
    ...ownedColumns(),
    projectId: text(),
    itemId: itemColumn(),
    kind: text().$type<"review" | "scan">().notNull(),
    /** The head commit, or a digest of the text for work that has none. */
    version: text().notNull(),
    origin: text().$type<ReviewOrigin>().notNull(),
    status: text().$type<ReviewStatus>().notNull(),
    /** Why it waits, or why it ended short. */
    stopReason: text(),
    stopDetail: text(),
    /** Triggers refuse a stage or an observation that names any other. */
    epoch: integer().notNull(),
    /** Read and written through `rosters.ts`. */
    practices: text().notNull(),
    unexamined: text({ mode: "json" }).$type<Coverage["unread"]>().notNull().default([]),
    captureDigest: text(),
    createdAt: integer().notNull(),
    sealedAt: integer(),
    endedAt: integer(),
  },
  (table) => [
    index("reviews_listing").on(table.workspaceId, table.id),
    index("reviews_by_item").on(table.itemId, table.id),
    index("reviews_incomplete")
      .on(table.workspaceId, table.status, table.id)
      .where(sql`status <> 'complete'`),
  ],
);
export type ReviewRow = Omit<typeof reviews.$inferSelect, "practices"> & {
  practices: ListedPractice[];
};

const reviewColumn = () =>
  text()
    .notNull()
    .references(() => reviews.id, { onDelete: "cascade" });

/** Ended practices that outgrew their item's state. The seal removes them. Nobody else sees these. */
export const reviewStages = sqliteTable(
  "review_stages",
  {
    ...ownedColumns(),
    reviewId: reviewColumn(),
    epoch: integer().notNull(),
    results: text({ mode: "json" }).$type<PracticeResult[]>().notNull(),
  },
  (table) => [index("review_stages_review").on(table.reviewId)],
);

/** A scan's observations, and those that release 0.1.0 stored. The rest are in packs. */
export const observations = sqliteTable(
  "observations",
  {
    ...ownedColumns(),
    projectId: text(),
    itemId: itemColumn(),
    reviewId: reviewColumn(),
    epoch: integer().notNull(),
    /** The file that a scan's observation concerns. Empty when it concerns the item itself. */
    path: text().notNull().default(""),
    version: text().notNull(),
    practice: text().notNull(),
    practiceVersionId: text().notNull(),
    reviewDigest: text().notNull(),
    outcome: text().$type<Outcome>().notNull(),
    summary: text().notNull(),
    problems: text({ mode: "json" }).$type<Problem[]>().notNull(),
    /** Problems of the previous comparable observation that this one shows to be gone. */
    absentProblems: text({ mode: "json" }).$type<Problem[]>().notNull(),
    refuted: text({ mode: "json" }).$type<RefutedClaim[]>(),
    examples: text({ mode: "json" }).$type<Example[]>().notNull(),
    openQuestions: text({ mode: "json" }).$type<string[]>().notNull(),
    coverage: text({ mode: "json" }).$type<Coverage>().notNull(),
    readFingerprints: text({ mode: "json" }).$type<Record<string, string>>().notNull(),
    settled: text({ mode: "json" }).$type<SettledPart[]>(),
    measuredBy: text().$type<"script" | "model">().notNull(),
    /** The developer's account at the project's forge. */
    developerId: text(),
    developerLogin: text(),
    createdAt: integer().notNull(),
  },
  (table) => [
    uniqueIndex("observations_once").on(table.reviewId, table.path, table.practice),
    index("observations_listing").on(table.workspaceId, table.id),
    index("observations_by_item").on(table.itemId, table.id),
    index("observations_by_file").on(table.itemId, table.path).where(sql`path <> ''`),
    index("observations_by_practice").on(table.workspaceId, table.practice, table.id),
    index("observations_by_outcome").on(table.workspaceId, table.outcome, table.id),
    index("observations_by_developer").on(table.workspaceId, table.developerId, table.id),
  ],
);
export type ObservationRow = typeof observations.$inferSelect;

/**
 * One observation in a pack. `ending` is how its id ends where it differs from the pack's. The outcome
 * is a letter, and counts of zero are left off the end.
 */
export type PackMember = [
  ending: string,
  practice: string,
  outcome: string,
  examples?: number,
  problems?: number,
];

/** One review's observations of one developer. Their bodies are in a blob. */
export const observationPacks = sqliteTable(
  "observation_packs",
  {
    /** The id is that of its newest observation. The others are of the same moment. */
    ...ownedColumns(),
    projectId: text(),
    itemId: itemColumn(),
    /** Not a foreign key, which would need an index: a sealed review goes only with its item. */
    reviewId: text().notNull(),
    epoch: integer().notNull(),
    developerId: text(),
    developerLogin: text(),
    /** Newest first. */
    members: text({ mode: "json" }).$type<PackMember[]>().notNull(),
    /** Ends the blob's name, so that no two writers share one. */
    nonce: text().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [
    index("observation_packs_listing").on(table.workspaceId, table.id),
    index("observation_packs_by_item").on(table.itemId, table.id),
    index("observation_packs_by_developer").on(table.workspaceId, table.developerId, table.id),
  ],
);
export type PackRow = typeof observationPacks.$inferSelect;

/**
 * What a run of a workspace's packs holds, so that a search can pass over them. Every pack up to the
 * newest span is in one: a trigger removes the spans that a late pack falls in or before.
 */
export const packSpans = sqliteTable(
  "pack_spans",
  {
    workspaceId: workspaceColumn(),
    oldestId: text().notNull(),
    newestId: text().notNull(),
    /** Each practice and outcome once, with no ending. */
    members: text({ mode: "json" }).$type<PackMember[]>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.workspaceId, table.newestId] })],
);
