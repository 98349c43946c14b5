import { and, eq } from "drizzle-orm";
import {
  combined,
  insertRows,
  type Reading,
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
import { isRetired } from "../../../../core/review/feedback/feedback.ts";
import type { WorkFacts } from "../../../../core/review/feedback/policy.ts";
import { isOut, isUnsent } from "../../../../core/review/feedback/problems.ts";
import type { Unexamined } from "../../../../core/review/feedback/unexamined.ts";
import type { LocalValues } from "../../platform/kind.ts";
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

/** Lets most pushes and closes pass without reading a piece. */
interface Watched {
  /** Those that have a piece to withhold or close if they are turned off. */
  practices: string[];
  retired: boolean;
  proposed: boolean;
}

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
  /** Changes with the pieces and the marks. Absent until they first do. */
  edition?: string;
  /** What a push or a close could change, as of that edition. */
  watched?: Watched;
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

/** An item's rows as they stand at one edition. */
interface Held {
  /** Oldest first. */
  all: FeedbackRow[];
  marks: MarkRow[];
  edition: string | undefined;
  readAt: number;
}

/**
 * A composition, its checks at sending and the news of its posts come within seconds, so an item
 * holds its rows that long. Only an erasure changes them behind its back. A step that changed them
 * and did not commit leaves an edition that the state does not name.
 */
const held = new WeakMap<LocalValues, Held>();
const heldForMs = 10_000;

/** An item's feedback on the work, with the changes of this step, which the database does not show. */
export class Pieces {
  readonly step: FeedbackStep;
  readonly policy: LoadedPolicy;
  readonly #held: Held;
  #unstored: FeedbackRow[] = [];

  constructor(step: FeedbackStep, policy: LoadedPolicy, rows: Held) {
    this.step = step;
    this.policy = policy;
    this.#held = rows;
  }

  /** Oldest first. */
  get all(): FeedbackRow[] {
    return this.#held.all;
  }

  get marks(): MarkRow[] {
    return this.#held.marks;
  }

  set marks(marks: MarkRow[]) {
    this.#held.marks = marks;
    this.#newEdition();
  }

  /** They are written by `storeAdded`, as they stand by then. */
  add(rows: FeedbackRow[]): void {
    this.#unstored.push(...rows);
    this.all.push(...rows.filter(({ destination }) => destination === "on_work"));
    if (rows.length > 0) this.#newEdition();
  }

  storeAdded(): void {
    this.step.write(...insertRows(this.step.db, feedback, structuredClone(this.#unstored)));
    this.#unstored = [];
  }

  change(piece: FeedbackRow, wanted: Partial<FeedbackRow>): void {
    // Naming a column rewrites its indexes, also when the value is the same.
    const differing = Object.entries(wanted).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(piece[name as keyof FeedbackRow]),
    );
    if (differing.length === 0) return;

    const changes = Object.fromEntries(differing);
    Object.assign(piece, changes);
    this.#newEdition();
    if ("disputedAt" in wanted || wanted.status === "rejected") this.noteCorrection();
    if (this.#unstored.includes(piece)) return;
    this.step.write(this.step.db.update(feedback).set(changes).where(eq(feedback.id, piece.id)));
  }

  noteCorrection(): void {
    const { state } = this.step;
    state.corrections = (state.corrections ?? 0) + 1;
  }

  withhold(piece: FeedbackRow, reason: string): void {
    this.change(piece, { status: "withheld", reason, actionId: null });
  }

  #newEdition(): void {
    this.#held.edition = crypto.randomUUID().slice(0, 8);
    this.step.state.edition = this.#held.edition;
    const live = this.all.filter((piece) => isUnsent(piece) || isOut(piece));
    this.step.state.watched = {
      practices: [...new Set(live.map(({ practice }) => practice))],
      retired: this.all.some(isRetired),
      proposed: this.all.some(({ status }) => status === "awaiting_approval"),
    };
  }
}

/** Each step works on its own copy of the state, so that copy names the step. */
const ofStep = new WeakMap<FeedbackState, Pieces>();

export function piecesOf(step: FeedbackStep): Promise<Pieces> {
  return step.settings(piecesReading(step));
}

function heldReading({ db, item, local, state, now }: FeedbackStep): Reading<Held> {
  const known = held.get(local);
  if (known && known.edition === state.edition && now - known.readAt < heldForMs) {
    return reading([], () => known);
  }

  const onWork = and(eq(feedback.itemId, item.id), eq(feedback.destination, "on_work"));
  return reading(
    [
      db.select().from(feedback).where(onWork).orderBy(feedback.number),
      db.select().from(observationMarks).where(eq(observationMarks.itemId, item.id)),
    ],
    ([all, marks]) => ({ all, marks, edition: state.edition, readAt: now }),
  );
}

/** A practice that is off by default is on for the work whose review named it. */
export function workPolicyReading({ db, item, state }: FeedbackStep): Reading<LoadedPolicy> {
  return combined([policyReading(db, item.workspaceId, item.projectId)], ([policy]) => {
    for (const [practice, facts] of policy.practices) {
      if (facts.off === "unless_named") facts.off = state.named?.includes(practice) === false;
    }
    return policy;
  });
}

export function piecesReading(step: FeedbackStep): Reading<Pieces> {
  const known = ofStep.get(step.state);
  if (known) return reading([], () => known);

  return combined([workPolicyReading(step), heldReading(step)], ([policy, rows]) => {
    const pieces = new Pieces(step, policy, rows);
    held.set(step.local, rows);
    ofStep.set(step.state, pieces);
    return pieces;
  });
}
