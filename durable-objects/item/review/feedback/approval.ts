import { viewFeedback } from "../../../../adapters/review/feedback/feedback.ts";
import type { FeedbackRow } from "../../../../adapters/review/feedback/tables.ts";
import { notFound, type Refusal, refuse } from "../../../../core/platform/api/refusal.ts";
import { stateInWords } from "../../../../core/platform/glossary.ts";
import type { CommandInput } from "../../../../core/platform/item.ts";
import { noticeLetter } from "../../../../core/platform/notice.ts";
import type { FeedbackCommands } from "../../../../core/review/feedback/commands.ts";
import { isOff } from "../../../../core/review/feedback/policy.ts";
import type { FeedbackView } from "../../../../core/review/feedback/view.ts";
import { type FeedbackStep, type Pieces, piecesOf } from "./pieces.ts";
import { publish } from "./publish.ts";

export function announceProposals({ step }: Pieces, proposed: FeedbackRow[]): void {
  const [first] = proposed;
  if (!first) return;

  const count = proposed.length === 1 ? "A note waits" : `${proposed.length} notes wait`;
  const work = `${step.record?.kind.replace("_", " ")} ${step.record?.number}`;
  step.tell(
    ...noticeLetter(step.item.workspaceId, {
      kind: "feedback_awaiting_approval",
      key: first.reviewId,
      projectId: step.item.projectId,
      title: `${count} for approval`,
      detail: `Nothing is posted on ${work} until an admin approves it.`,
      subjectId: first.id,
    }),
  );
}

/** Closed work takes no feedback, so its proposals would only clutter the queue. */
export function dropProposals(pieces: Pieces): void {
  for (const piece of pieces.all) {
    if (piece.status === "awaiting_approval") pieces.withhold(piece, "closed");
  }
}

/** A piece's words never change, so its id pins the text that was approved. */
export async function decideFeedback(
  step: FeedbackStep,
  { ids, decision, by }: CommandInput<FeedbackCommands["decideFeedback"]>,
): Promise<{ data: FeedbackView[] } | Refusal> {
  const pieces = await piecesOf(step);
  const decided: FeedbackRow[] = [];

  for (const id of new Set(ids)) {
    const piece = pieces.all.find((one) => one.id === id);
    if (!piece) return notFound("feedback", id);

    const { status, reason } = piece;
    if (status !== "awaiting_approval") {
      const standing = stateInWords(reason ? `${status} (${reason})` : status);
      const detail = `Feedback ${id} is ${standing}, so it does not wait for a decision.`;
      return refuse("conflict", "feedback_not_awaiting_approval", detail, { feedbackId: id });
    }
    if (decision === "approve" && isOff(pieces.policy, piece.practice)) {
      const detail = `Feedback ${id} comes from "${piece.practice}", which is off. Turn the practice on, or reject the feedback.`;
      return refuse("conflict", "practice_off", detail, { feedbackId: id });
    }
    pieces.change(piece, {
      status: decision === "approve" ? "queued" : "rejected",
      decidedBy: by.id,
    });
    decided.push(piece);
  }

  step.log(decision === "approve" ? "feedback_approved" : "feedback_rejected", { ids }, by);
  if (decision === "approve") {
    step.state.seen = null;
    publish(pieces);
  }
  return { data: decided.map(viewFeedback) };
}
