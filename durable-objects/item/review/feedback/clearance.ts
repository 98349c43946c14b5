import type { FeedbackRow } from "../../../../adapters/review/feedback/tables.ts";
import type { Clearance, GateCommands } from "../../../../core/outbox/action.ts";
import { sameDigest } from "../../../../core/platform/digest.ts";
import type { CommandInput } from "../../../../core/platform/item.ts";
import {
  correctionOf,
  type QuietReason,
  stateOf,
} from "../../../../core/review/feedback/feedback.ts";
import {
  barOnWork,
  concernedBy,
  isExcepted,
  modeOf,
  type WorkFacts,
} from "../../../../core/review/feedback/policy.ts";
import { anchorOf } from "../../../../core/review/feedback/wording.ts";
import { announceProposals } from "./approval.ts";
import { type FeedbackStep, type Pieces, piecesOf } from "./pieces.ts";
import { placeDigest, publish, workNameOf } from "./publish.ts";
import { clearReply, replyTag } from "./reply-actions.ts";
import { carriedBy, recordNotes, tagOf } from "./settle.ts";

/** A summary that follows its notes this closely shares their look at the forge. */
const lookHoldsMs = 10_000;

function barOf(pieces: Pieces, piece: FeedbackRow, views: WorkFacts[]): QuietReason | null {
  const bars = views.map((work) => barOnWork(pieces.policy, concernedBy(piece), work));
  return bars.find(Boolean) ?? null;
}

/** Asks again all that composition asked, of the work as webhooks and as the forge itself show it. */
function recheck(pieces: Pieces, piece: FeedbackRow, views: WorkFacts[]): void {
  const { policy } = pieces;
  const excepted = isExcepted(policy, piece.practice, piece.problem, piece.location?.path);
  const moved = piece.head !== null && views.some(({ head }) => head !== piece.head);
  const reason =
    correctionOf(piece) ??
    barOf(pieces, piece, views) ??
    (excepted ? "standing_exception" : null) ??
    (moved ? "head_moved" : null);

  if (reason) {
    pieces.withhold(piece, reason);
  } else if (modeOf(policy, piece.practice) === "approve_first" && piece.decidedBy === null) {
    pieces.change(piece, { status: "awaiting_approval", reason: null, actionId: null });
    announceProposals(pieces, [piece]);
  } else {
    pieces.change(piece, { status: "queued", reason: null });
  }
}

function clearNotes(pieces: Pieces, unsent: FeedbackRow[], orderedCount: number): Clearance {
  const going = unsent.filter(({ status }) => status === "queued");
  const asOrdered = going.every((piece) => sameDigest(piece.noteDigest, placeDigest(piece)));
  if (going.length > 0 && going.length === orderedCount && asOrdered) return { answer: "send" };

  // Those that may still go get a new action, which holds nothing else.
  for (const piece of going) {
    pieces.change(piece, {
      actionId: null,
      placement: anchorOf(piece.location) ? "note" : "summary",
    });
  }
  const reason = going.length > 0 ? null : unsent.find((piece) => piece.reason)?.reason;
  return { answer: "withhold", reason: reason ?? "superseded" };
}

function clearSummary(pieces: Pieces, actionId: string, views: WorkFacts[]): Clearance {
  const { summary } = pieces.step.state;
  const open = pieces.all.filter(
    (piece) => ["queued", "delivered"].includes(piece.status) && stateOf(piece) === "open",
  );
  const bars = open.map((piece) => barOf(pieces, piece, views));
  const [bar] = bars;
  if (bar && bars.every(Boolean) && !summary.posted) {
    return { answer: "withhold", reason: bar };
  }

  publish(pieces);
  return summary.actionId === actionId
    ? { answer: "send" }
    : { answer: "withhold", reason: "superseded" };
}

/** The last word before a send. The outbox asks only while no earlier send of it can still land. */
export async function clearAction(
  step: FeedbackStep,
  { actionId, copies, seen, ...asked }: CommandInput<GateCommands["clearAction"]>,
): Promise<Clearance> {
  if (asked.tag === replyTag) return clearReply(step);

  const { state, record, now } = step;
  const tag = tagOf(asked.tag);
  const pieces = await piecesOf(step);
  const at = workNameOf(pieces);
  if (!tag || !at || !record) return { answer: "withhold", reason: "no_place_on_work" };

  if (seen) {
    const { kind, number, draft, head, author } = seen;
    state.seen = { at: now, work: { kind, number, state: seen.state, draft, head, author } };
  }
  const recent = tag.feedback === "summary" && now - (state.seen?.at ?? 0) < lookHoldsMs;
  const views = state.seen && (seen || recent) ? [record, state.seen.work] : [record];

  const carried = carriedBy(pieces, actionId, tag);
  recordNotes(pieces, carried, copies, false);
  const unsent = carried.filter(({ status }) => status === "queued" || status === "failed");
  for (const piece of unsent) recheck(pieces, piece, views);

  // The forge is asked only when something new would still go out.
  const going = unsent.some(({ status }) => status === "queued");
  if (going && views.length === 1) return { answer: "look", at };

  if (tag.feedback === "summary") {
    // An admin's retry of the newest summary needs no new action.
    if (state.summary.actionId === actionId) state.summary.digest = tag.digest;
    return clearSummary(pieces, actionId, views);
  }
  return clearNotes(pieces, unsent, tag.notes - Object.keys(copies).length);
}
