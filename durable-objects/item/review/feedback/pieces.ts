import { and, eq } from "drizzle-orm";
import { insertRows } from "../../../../adapters/platform/database.ts";
import { type LoadedPolicy, loadPolicy } from "../../../../adapters/review/feedback/policy.ts";
import {
  type FeedbackRow,
  feedback,
  type MarkRow,
  observationMarks,
} from "../../../../adapters/review/feedback/tables.ts";
import type { FeedbackState, FeedbackStep } from "./state.ts";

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
    this.step.write(this.step.db.update(feedback).set(changes).where(eq(feedback.id, piece.id)));
  }

  withhold(piece: FeedbackRow, reason: string): void {
    this.change(piece, { status: "withheld", reason, actionId: null });
  }
}

/** Each step works on its own copy of the state, so that copy names the step. */
const ofStep = new WeakMap<FeedbackState, Pieces>();

export async function piecesOf(step: FeedbackStep): Promise<Pieces> {
  const known = ofStep.get(step.state);
  if (known) return known;

  const { db, item } = step;
  const onWork = and(eq(feedback.itemId, item.id), eq(feedback.destination, "on_work"));
  const [policy, [rows, marks]] = await Promise.all([
    loadPolicy(db, item.workspaceId, item.projectId),
    db.batch([
      db.select().from(feedback).where(onWork).orderBy(feedback.number),
      db.select().from(observationMarks).where(eq(observationMarks.itemId, item.id)),
    ]),
  ]);
  for (const [practice, facts] of policy.practices) {
    if (facts.off === "unless_named") facts.off = step.state.named?.includes(practice) === false;
  }
  const pieces = new Pieces(step, policy, rows, marks);
  ofStep.set(step.state, pieces);
  return pieces;
}
