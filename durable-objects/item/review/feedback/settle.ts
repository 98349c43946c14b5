import type { FeedbackRow } from "../../../../adapters/review/feedback/tables.ts";
import { type ActionNews, type Copies, hasLanded } from "../../../../core/outbox/action.ts";
import { sha256, shortDigest } from "../../../../core/platform/digest.ts";
import { correctionOf } from "../../../../core/review/feedback/feedback.ts";
import { openNote } from "../../../../core/review/feedback/wording.ts";
import type { ActionTag, Pieces } from "./pieces.ts";
import { publish } from "./publish.ts";

export function tagOf(tag: unknown): ActionTag | null {
  return typeof tag === "object" && tag !== null && "feedback" in tag ? (tag as ActionTag) : null;
}

export function carriedBy({ all }: Pieces, actionId: string, tag: ActionTag): FeedbackRow[] {
  return all.filter((piece) =>
    tag.feedback === "notes" ? piece.actionId === actionId : tag.pieces.includes(piece.id),
  );
}

export function recordNotes(
  pieces: Pieces,
  carried: FeedbackRow[],
  copies: Copies,
  all: boolean,
): void {
  for (const piece of carried) {
    const copy = copies[piece.id];
    const delivered = (copy || all) && piece.status !== "delivered";
    pieces.change(piece, {
      ...(copy && { commentId: copy.id, threadId: copy.threadId, url: copy.url }),
      ...(delivered && {
        status: "delivered",
        reason: null,
        deliveredAt: pieces.step.now,
        noteDigest: shortDigest(sha256(openNote(piece))),
      }),
    });
  }
}

function settleNotes(pieces: Pieces, carried: FeedbackRow[], news: ActionNews): void {
  recordNotes(pieces, carried, news.copies, hasLanded(news.status));
  if (news.status !== "failed") return;

  for (const piece of carried.filter(({ status }) => status === "queued")) {
    // A forge refuses all the notes for one bad anchor, and does not say which.
    if (news.reason === "refused") pieces.change(piece, { placement: "summary", actionId: null });
    else pieces.change(piece, { status: "failed", reason: news.reason });
  }
}

function settleSummary(pieces: Pieces, carried: FeedbackRow[], news: ActionNews): void {
  const { state, now } = pieces.step;
  const { main } = news.copies;
  if (main) state.summary.posted = true;

  for (const piece of carried) {
    const corrected = correctionOf(piece);
    if (main) {
      const deliveredAt = piece.deliveredAt ?? now;
      pieces.change(piece, { status: "delivered", reason: null, url: main.url, deliveredAt });
    } else if (news.status === "failed" && piece.status === "queued") {
      pieces.change(piece, { status: "failed", reason: news.reason });
    } else if (news.status === "withheld" && piece.status === "queued" && corrected) {
      pieces.withhold(piece, corrected);
    }
  }
}

/** Takes the outbox's word on an action. Letters come in any order, so nothing here undoes a delivery. */
export function settleAction(pieces: Pieces, news: ActionNews, tag: ActionTag): void {
  const { summary } = pieces.step.state;
  const carried = carriedBy(pieces, news.actionId, tag);
  if (tag.feedback === "notes") settleNotes(pieces, carried, news);
  else settleSummary(pieces, carried, news);

  // Queueing a summary again for its own failure would never end. The next review or retry does it.
  const missed = news.status === "failed" || news.status === "withheld";
  if (tag.feedback === "summary" && missed) {
    if (summary.actionId === news.actionId) summary.digest = null;
  } else {
    publish(pieces);
  }
}
