import { sql } from "drizzle-orm";
import {
  customType,
  index,
  integer,
  primaryKey,
  sqliteTable,
  text,
  uniqueIndex,
} from "drizzle-orm/sqlite-core";
import type { FeedbackMode } from "../../../core/platform/settings.ts";
import type { Severity } from "../../../core/review/examine/observation.ts";
import type { Correction } from "../../../core/review/examine/rules/mistakes.ts";
import type { TurnStatus } from "../../../core/review/feedback/conversation.ts";
import type {
  BasisEntry,
  CompositionStop,
  Decision,
  Delivery,
  Destination,
  Location,
  PublicationContext,
  QuietProblem,
  QuietReason,
  Ruling,
} from "../../../core/review/feedback/feedback.ts";
import { destination } from "../../../core/review/feedback/feedback.ts";
import type { Splice } from "../../../core/review/feedback/wording.ts";
import { itemColumn, members, ownedColumns, workspaceColumn } from "../../platform/tables.ts";
import { projects } from "../../workspaces/tables.ts";
import { reviews } from "../examine/tables.ts";

/** What a member says here is in no event and no log, and goes when they or it are removed. */
export const conversations = sqliteTable(
  "conversations",
  {
    ...ownedColumns(),
    memberId: text()
      .notNull()
      .references(() => members.id, { onDelete: "cascade" }),
    title: text().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [index("conversations_listing").on(table.memberId, table.id)],
);
export type ConversationRow = typeof conversations.$inferSelect;

export const conversationTurns = sqliteTable(
  "conversation_turns",
  {
    ...ownedColumns(),
    conversationId: text()
      .notNull()
      .references(() => conversations.id, { onDelete: "cascade" }),
    question: text().notNull(),
    answer: text().notNull(),
    status: text().$type<TurnStatus>().notNull(),
    stopReason: text(),
    stopDetail: text(),
    epoch: integer().notNull(),
    createdAt: integer().notNull(),
    endedAt: integer(),
  },
  (table) => [
    index("conversation_turns_listing").on(table.conversationId, table.id),
    uniqueIndex("conversation_turns_one_running")
      .on(table.conversationId)
      .where(sql`status = 'running'`),
  ],
);
export type TurnRow = typeof conversationTurns.$inferSelect;

// A query repeats these to use the indexes that hold only such pieces.
export const isOnWork = sql`destination = 'on_work'`;
export const isUndelivered = sql`status <> 'delivered'`;

/** One piece of feedback. A trigger keeps its words as they were composed. */
export const feedback = sqliteTable(
  "feedback",
  {
    ...ownedColumns(),
    projectId: text(),
    itemId: itemColumn(),
    /** Not a foreign key: an item must remember what it said after that review has expired. */
    reviewId: text().notNull(),
    destination: text().$type<Destination>().notNull(),
    practice: text().notNull(),
    /** The identity of its problem; for private feedback, a digest of all that it speaks of. */
    problem: text().notNull(),
    /** Counts the pieces on one work, so that a comment can name one. */
    number: integer().notNull(),
    severity: text().$type<Severity>(),
    developerId: text(),
    developerLogin: text(),
    headline: text().notNull(),
    text: text().notNull(),
    /** Its words for a note on the very lines that it quotes. Without them, a note has `text`. */
    noteSplice: text({ mode: "json" }).$type<Splice>(),
    /** The same written out, as older rows have them. */
    noteText: text(),
    wordedBy: text().$type<"assay" | "model">().notNull(),
    publicationContext: text({ mode: "json" }).$type<PublicationContext>().notNull(),
    /** The observation that it was composed from, and the newest that showed its problem. */
    basis: text({ mode: "json" }).$type<BasisEntry[]>().notNull(),
    /** What that newest observation read and judged by, to tell a fix from a change of mind. Empty for private feedback. */
    reviewDigest: text().notNull(),
    readDigest: text().notNull(),
    /** The commit that `location` holds for. Null when the problem does not depend on the code. */
    head: text(),
    location: text({ mode: "json" }).$type<Location>(),
    placement: text().$type<"note" | "summary">(),
    status: text().$type<Delivery>().notNull(),
    reason: text(),
    decidedBy: text(),
    /** The action that carries its note. */
    actionId: text(),
    commentId: text(),
    threadId: text(),
    url: text(),
    /** A digest of its note, as last put in the outbox. */
    noteDigest: text(),
    createdAt: integer().notNull(),
    deliveredAt: integer(),
    fixedAt: integer(),
    resolvedAt: integer(),
    disputedAt: integer(),
    /** What an admin made of its dispute. Rejecting one clears `disputedAt`. */
    ruling: text().$type<Ruling>(),
    retractedAt: integer(),
  },
  (table) => [
    index("feedback_listing").on(table.workspaceId, table.id).where(isOnWork),
    index("feedback_by_status")
      .on(table.workspaceId, table.status, table.id)
      .where(sql`${isOnWork} and ${isUndelivered}`),
    index("feedback_by_item").on(table.itemId),
    index("feedback_by_developer").on(
      table.workspaceId,
      table.developerId,
      table.destination,
      table.id,
    ),
    // It holds all that the count of noise reads, which then never opens a row.
    index("feedback_outcomes")
      .on(
        table.workspaceId,
        table.createdAt,
        table.practice,
        table.status,
        table.fixedAt,
        table.disputedAt,
        table.retractedAt,
      )
      .where(isOnWork),
  ],
);
export type FeedbackRow = typeof feedback.$inferSelect;

/** For each destination in turn, its count of new pieces or why it has none. Older rows spell each out. */
const decisionList = customType<{ data: Decision[]; driverData: string }>({
  dataType: () => "text",
  toDriver: (decisions) =>
    JSON.stringify(
      destination.options.map((name) => {
        const decision = decisions.find((one) => one.destination === name);
        return decision?.reason ?? decision?.pieces;
      }),
    ),
  fromDriver: (stored) =>
    JSON.parse(stored).map((one: Decision | number | QuietReason, place: number) => {
      if (typeof one === "object") return one;
      const [pieces, reason] = typeof one === "number" ? [one, null] : [0, one];
      return { destination: destination.options[place], pieces, reason };
    }),
});

/** Each as its three values. Older rows name them. */
const quietList = customType<{ data: QuietProblem[]; driverData: string }>({
  dataType: () => "text",
  toDriver: (quiet) =>
    JSON.stringify(quiet.map(({ practice, problem, reason }) => [practice, problem, reason])),
  fromDriver: (stored) =>
    JSON.parse(stored).map((one: QuietProblem | string[]) =>
      Array.isArray(one) ? { practice: one[0], problem: one[1], reason: one[2] } : one,
    ),
});

/** What one review's composition decided. */
export const compositions = sqliteTable(
  "compositions",
  {
    reviewId: text()
      .primaryKey()
      .references(() => reviews.id, { onDelete: "cascade" }),
    workspaceId: workspaceColumn(),
    itemId: itemColumn(),
    epoch: integer().notNull(),
    stop: text().$type<CompositionStop>(),
    decisions: decisionList().notNull(),
    quiet: quietList().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [index("compositions_by_item").on(table.itemId, table.createdAt)],
);
export type CompositionRow = typeof compositions.$inferSelect;

/** Observations that an admin marked incorrect. Undoing a mark removes its row. */
export const observationMarks = sqliteTable(
  "observation_marks",
  {
    /** Not a foreign key: the observation may be in a pack. */
    observationId: text().primaryKey(),
    workspaceId: workspaceColumn(),
    itemId: itemColumn(),
    practice: text().notNull(),
    /** The identities of its problems. */
    problems: text({ mode: "json" }).$type<string[]>().notNull(),
    /** What later reviews recall of it. Without these, its observation has a row to read them from. */
    claims: text({ mode: "json" }).$type<MarkedClaim[]>(),
    reason: text().notNull(),
    markedBy: text().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [
    index("observation_marks_by_item").on(table.itemId),
    index("observation_marks_listing").on(table.workspaceId, table.createdAt, table.observationId),
  ],
);
export type MarkedClaim = Pick<Correction, "path" | "quote" | "claim">;
export type MarkRow = typeof observationMarks.$inferSelect;

export const disputes = sqliteTable(
  "disputes",
  {
    ...ownedColumns(),
    projectId: text(),
    itemId: itemColumn(),
    feedbackId: text()
      .notNull()
      .references(() => feedback.id, { onDelete: "cascade" }),
    practice: text().notNull(),
    problem: text().notNull(),
    path: text(),
    /** What its problem quoted, which later reviews recall. Without it, its observation's row is read. */
    quote: text(),
    reason: text().notNull(),
    /** The forge account that replied. */
    accountId: text().notNull(),
    login: text().notNull(),
    url: text(),
    createdAt: integer().notNull(),
  },
  (table) => [
    uniqueIndex("disputes_once").on(table.feedbackId),
    index("disputes_listing").on(table.workspaceId, table.id),
    index("disputes_by_item").on(table.itemId),
  ],
);

/** Modes that are set. Whatever has no row inherits. */
export const feedbackModes = sqliteTable(
  "feedback_modes",
  {
    workspaceId: workspaceColumn(),
    /** Empty for the whole workspace. */
    projectId: text().notNull(),
    level: text().$type<"practice" | "group" | "project">().notNull(),
    /** The practice's or the group's slug. Empty at the level of a project. */
    name: text().notNull(),
    mode: text().$type<FeedbackMode>().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.workspaceId, table.projectId, table.level, table.name] }),
  ],
);

/** Developers who want no feedback on their work. Their page and conversation go on. */
export const feedbackOptOuts = sqliteTable("feedback_opt_outs", {
  memberId: text()
    .primaryKey()
    .references(() => members.id, { onDelete: "cascade" }),
  workspaceId: workspaceColumn(),
  createdAt: integer().notNull(),
});

export const standingExceptions = sqliteTable(
  "standing_exceptions",
  {
    ...ownedColumns(),
    projectId: text()
      .notNull()
      .references(() => projects.id, { onDelete: "cascade" }),
    practice: text().notNull(),
    problem: text().notNull(),
    paths: text(),
    reason: text().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [
    index("standing_exceptions_listing").on(table.workspaceId, table.id),
    index("standing_exceptions_by_project").on(table.projectId),
  ],
);
export type ExceptionRow = typeof standingExceptions.$inferSelect;
