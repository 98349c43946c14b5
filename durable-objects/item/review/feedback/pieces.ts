import { and, eq } from "drizzle-orm";
import {
  combined,
  insertRows,
  type Reading,
  read,
  reading,
} from "../../../../adapters/platform/database.ts";
import { type LoadedPolicy, policyReading } from "../../../../adapters/review/feedback/policy.ts";
import {
  type FeedbackRow,
  feedback,
  type MarkRow,
  observationMarks,
} from "../../../../adapters/review/feedback/tables.ts";
import type { Account } from "../../../../core/forges/record.ts";
import type { ReviewStatus } from "../../../../core/review/examine/review.ts";
import type { WorkFacts } from "../../../../core/review/feedback/policy.ts";
import type { Unexamined } from "../../../../core/review/feedback/unexamined.ts";
import type { PartStep } from "../intake/step.ts";

/** A sealed review whose feedback is still to be composed. */
export interface CompositionRun {
  reviewId: string;
  epoch: number;
  /** How the review ends once it is composed. */
  ending: { status: ReviewStatus; stopReason: string | null };
  /** Runs that were given to a model. */
  modelRuns: number;
  dueAt: number;
}

/** Something that a person did to a note, kept while its note or their right to it is not known. */
export type Reaction = { threadId: string | null; expiresAt: number } & (
  | { type: "resolved" | "reopened" }
  | {
      type: "dispute";
      commentId: string;
      number: number | null;
      reason: string;
      url: string | null;
      account: Account;
      allowed: boolean | null;
      /** Whether the forge has been asked which note it answers. */
      placed: boolean;
    }
);

export interface FeedbackState {
  /** Oldest first, and composed in that order. */
  runs: CompositionRun[];
  /** Whether any feedback was ever composed for the work itself. */
  spoken: boolean;
  /** Counts this item's actions, to give each a key. */
  actions: number;
  summary: { digest: string | null; actionId: string | null; posted: boolean };
  /** By practice: how many problems of its newest observation got no note. */
  counted: Record<string, { observationId: string; count: number }>;
  partial: boolean;
  /** Absent until a review has been sealed. */
  unexamined?: Unexamined;
  /** The practices that requests asked for by name. Absent when that is not known. */
  named?: string[];
  /** The work as the forge last showed it, just before a send. */
  seen: { at: number; work: WorkFacts } | null;
  reactions: Reaction[];
  /** Counts disputes, marks and rejections, for whoever follows them. */
  corrections?: number;
  /** When the forge is next asked about disputes. */
  askAt: number | null;
}

export type FeedbackStep = PartStep<FeedbackState>;

export function initialFeedbackState(): FeedbackState {
  return {
    runs: [],
    spoken: false,
    actions: 0,
    summary: { digest: null, actionId: null, posted: false },
    counted: {},
    partial: false,
    named: [],
    seen: null,
    reactions: [],
    askAt: null,
  };
}

/** What an action of this part's carries. */
export type ActionTag =
  { feedback: "notes"; notes: number } | { feedback: "summary"; pieces: string[]; digest: string };

/** An item's feedback on the work, with the changes of this step, which the database does not show. */
export class Pieces {
  readonly step: FeedbackStep;
  readonly policy: LoadedPolicy;
  /** Oldest first. */
  readonly all: FeedbackRow[];
  marks: MarkRow[];

  constructor(step: FeedbackStep, policy: LoadedPolicy, all: FeedbackRow[], marks: MarkRow[]) {
    this.step = step;
    this.policy = policy;
    this.all = all;
    this.marks = marks;
  }

  add(rows: FeedbackRow[]): void {
    this.step.write(...insertRows(this.step.db, feedback, structuredClone(rows)));
    this.all.push(...rows.filter(({ destination }) => destination === "on_work"));
  }

  change(piece: FeedbackRow, changes: Partial<FeedbackRow>): void {
    const before = JSON.stringify(piece);
    if (JSON.stringify(Object.assign(piece, changes)) === before) return;
    if ("disputedAt" in changes || changes.status === "rejected") this.noteCorrection();
    this.step.write(this.step.db.update(feedback).set(changes).where(eq(feedback.id, piece.id)));
  }

  noteCorrection(): void {
    const { state } = this.step;
    state.corrections = (state.corrections ?? 0) + 1;
  }

  withhold(piece: FeedbackRow, reason: string): void {
    this.change(piece, { status: "withheld", reason, actionId: null });
  }
}

/** Each step works on its own copy of the state, so that copy names the step. */
const ofStep = new WeakMap<FeedbackState, Pieces>();

export function piecesOf(step: FeedbackStep): Promise<Pieces> {
  return read(step.db, piecesReading(step));
}

export function piecesReading(step: FeedbackStep): Reading<Pieces> {
  const known = ofStep.get(step.state);
  if (known) return reading([], () => known);

  const { db, item } = step;
  const onWork = and(eq(feedback.itemId, item.id), eq(feedback.destination, "on_work"));
  const own = reading(
    [
      db.select().from(feedback).where(onWork).orderBy(feedback.number),
      db.select().from(observationMarks).where(eq(observationMarks.itemId, item.id)),
    ],
    (rows) => rows,
  );
  return combined(
    [policyReading(db, item.workspaceId, item.projectId), own],
    ([policy, [rows, marks]]) => {
      for (const [practice, facts] of policy.practices) {
        if (facts.off === "unless_named")
          facts.off = step.state.named?.includes(practice) === false;
      }
      const pieces = new Pieces(step, policy, rows, marks);
      ofStep.set(step.state, pieces);
      return pieces;
    },
  );
}
