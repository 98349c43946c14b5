import { and, eq } from "drizzle-orm";
import { among } from "../../../../adapters/platform/database.ts";
import { loadObservations } from "../../../../adapters/review/examine/observations.ts";
import { markOf, viewMark } from "../../../../adapters/review/feedback/corrections.ts";
import { feedback, observationMarks } from "../../../../adapters/review/feedback/tables.ts";
import { notFound, type Refusal } from "../../../../core/platform/api/refusal.ts";
import type { CommandInput } from "../../../../core/platform/item.ts";
import type { FeedbackCommands } from "../../../../core/review/feedback/commands.ts";
import { isMarked, isSetAside } from "../../../../core/review/feedback/problems.ts";
import type { MarkView } from "../../../../core/review/feedback/view.ts";
import { type FeedbackStep, type Pieces, piecesOf } from "./pieces.ts";
import { publish } from "./publish.ts";

/** A problem that several observations showed is one problem, so a mark on any of them retracts it. */
async function applyMarks(pieces: Pieces, practice: string): Promise<void> {
  const { step, marks } = pieces;
  const { now } = step;
  pieces.noteCorrection();
  for (const piece of pieces.all.filter((one) => one.practice === practice)) {
    const marked = isMarked(marks, practice, piece.problem);
    pieces.change(piece, { retractedAt: marked ? (piece.retractedAt ?? now) : null });
    if (marked && piece.status === "awaiting_approval") pieces.withhold(piece, "marked_incorrect");
    if (!marked && isSetAside(piece))
      pieces.change(piece, { status: "awaiting_approval", reason: null });
  }
  await retractPrivately(pieces, practice);
  publish(pieces);
}

/** What a developer was told alone is retracted while it names a problem that was judged wrong. */
export async function retractPrivately(pieces: Pieces, practice: string): Promise<void> {
  const { step, marks, all } = pieces;
  const { db, item, now } = step;
  const isUpheld = (problem: string): boolean =>
    all.some(
      (one) => one.practice === practice && one.problem === problem && one.ruling === "upheld",
    );
  const destinations = among(feedback.destination, ["practice_page", "conversation"]);
  const personal = await db
    .select()
    .from(feedback)
    .where(and(eq(feedback.itemId, item.id), destinations, eq(feedback.practice, practice)));
  for (const piece of personal) {
    const wrong = piece.basis.some(
      ({ observationId, problem }) =>
        marks.some((mark) => mark.observationId === observationId) ||
        (problem !== null && (isMarked(marks, practice, problem) || isUpheld(problem))),
    );
    pieces.change(piece, { retractedAt: wrong ? (piece.retractedAt ?? now) : null });
  }
}

export async function markObservation(
  step: FeedbackStep,
  { observationId, reason, by }: CommandInput<FeedbackCommands["markObservation"]>,
): Promise<MarkView | Refusal> {
  const { db, item, now } = step;
  const [[observation], pieces] = await Promise.all([
    loadObservations(step, [observationId]),
    piecesOf(step),
  ]);
  if (observation?.itemId !== item.id) return notFound("observation", observationId);
  const earlier = pieces.marks.find((mark) => mark.observationId === observationId);
  if (earlier) return viewMark(earlier);

  const mark = markOf(observation, { reason, markedBy: by.id, createdAt: now });
  step.write(db.insert(observationMarks).values(mark));
  step.log("observation_marked_incorrect", { observationId }, by);
  pieces.marks = [...pieces.marks, mark];
  await applyMarks(pieces, mark.practice);
  return viewMark(mark);
}

export async function unmarkObservation(
  step: FeedbackStep,
  { observationId, by }: CommandInput<FeedbackCommands["unmarkObservation"]>,
): Promise<null | Refusal> {
  const pieces = await piecesOf(step);
  const mark = pieces.marks.find((one) => one.observationId === observationId);
  if (!mark) return notFound("mark", observationId);

  step.write(
    step.db.delete(observationMarks).where(eq(observationMarks.observationId, observationId)),
  );
  step.log("observation_unmarked", { observationId }, by);
  pieces.marks = pieces.marks.filter((one) => one !== mark);
  await applyMarks(pieces, mark.practice);
  return null;
}
