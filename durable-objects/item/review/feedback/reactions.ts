import { serviceOf } from "../../../../adapters/forges/services/index.ts";
import { newId } from "../../../../adapters/platform/ids.ts";
import { addressOf } from "../../../../adapters/platform/items.ts";
import { loadObservations } from "../../../../adapters/review/examine/observations.ts";
import { disputes, type FeedbackRow } from "../../../../adapters/review/feedback/tables.ts";
import type { WorkComment, WorkThread } from "../../../../core/forges/talk.ts";
import { notFound, type Refusal } from "../../../../core/platform/api/refusal.ts";
import type { CommandInput } from "../../../../core/platform/item.ts";
import { dayMs } from "../../../../core/platform/time.ts";
import {
  disputeTask,
  type FeedbackCommands,
  threadsTask,
} from "../../../../core/review/feedback/commands.ts";
import { readDispute } from "../../../../core/review/feedback/dispute.ts";
import { stateOf } from "../../../../core/review/feedback/feedback.ts";
import { untilAnswered } from "../../platform/deadlines.ts";
import type { AbsorbedEvent } from "../../platform/kind.ts";
import { retractPrivately } from "./marks.ts";
import { type FeedbackStep, type Pieces, piecesOf, type Reaction } from "./pieces.ts";
import { publish, workNameOf } from "./publish.ts";
import { queueRefusal } from "./reply-actions.ts";

const keptMs = dayMs;
const keptAtMost = 50;
const askAboutDispute = untilAnswered(disputeTask, { firstMs: 30_000 });

const refusals = {
  cannot_write: "cannot_dispute",
  no_note_named: "no_note_named",
  forge_unavailable: "unanswered",
} as const;

type Dispute = Extract<Reaction, { type: "dispute" }>;

export function reactionIn({ record, now }: FeedbackStep, event: AbsorbedEvent): Reaction | null {
  if (event.name === "thread_resolved" || event.name === "thread_reopened") {
    return threadReaction(
      (event.data as WorkThread).commentId,
      event.name === "thread_resolved",
      now,
    );
  }
  if (event.name !== "commented") return null;

  const { id, body, url, author, canWrite, inReplyTo } = event.data as WorkComment;
  const command = readDispute(body);
  const isAuthor = author.id === record?.author?.id;
  if (!command || (author.bot && !isAuthor)) return null;
  return {
    type: "dispute",
    ...command,
    commentId: id,
    url,
    account: author,
    expiresAt: now + keptMs,
    threadId: inReplyTo,
    allowed: isAuthor || canWrite,
    placed: false,
  };
}

function targetOf({ all }: Pieces, reaction: Reaction): FeedbackRow | undefined {
  const delivered = all.filter(({ status }) => status === "delivered");
  const inThread = delivered.filter(({ threadId }) => threadId && threadId === reaction.threadId);
  if (reaction.type !== "dispute") return inThread[0];

  const named = delivered.find(({ number }) => number === reaction.number);
  // In a reply to a note, a reason may happen to begin with something like another note's label.
  if (inThread.length > 0) return inThread.find((piece) => piece === named) ?? inThread[0];
  if (reaction.number !== null) return named;

  const open = delivered.filter((piece) => stateOf(piece) === "open");
  const onWork = reaction.placed && reaction.threadId === null;
  return onWork && open.length === 1 ? open[0] : undefined;
}

async function quoteOf(
  step: FeedbackStep,
  { basis: [first] }: FeedbackRow,
): Promise<string | null> {
  const [observation] = await loadObservations(step, first ? [first.observationId] : []);
  const problem = observation?.problems.find(({ identity }) => identity === first?.problem);
  return problem?.citations[0]?.quote ?? null;
}

async function dispute(
  pieces: Pieces,
  piece: FeedbackRow,
  { account, reason, url }: Dispute,
): Promise<void> {
  if (piece.disputedAt !== null) return;

  const { step } = pieces;
  const { workspaceId, projectId, itemId, practice, problem } = piece;
  const quote = await quoteOf(step, piece);
  step.write(
    step.db.insert(disputes).values({
      id: newId("dsp"),
      workspaceId,
      projectId,
      itemId,
      feedbackId: piece.id,
      practice,
      problem,
      path: piece.location?.path ?? null,
      quote,
      reason,
      url,
      createdAt: step.now,
      accountId: account.id,
      login: account.login,
    }),
  );
  step.log("feedback_disputed", { feedbackId: piece.id }, { kind: "forge", id: account.id });
  pieces.change(piece, { disputedAt: step.now });
}

export async function ruleOnDispute(
  step: FeedbackStep,
  { feedbackId, ruling, by }: CommandInput<FeedbackCommands["ruleOnDispute"]>,
): Promise<null | Refusal> {
  const pieces = await piecesOf(step);
  const piece = pieces.all.find(({ id }) => id === feedbackId);
  if (!piece) return notFound("feedback", feedbackId);
  if (piece.ruling === ruling) return null;

  const disputedAt = ruling === "upheld" ? (piece.disputedAt ?? step.now) : null;
  pieces.change(piece, { ruling, disputedAt });
  step.log(`dispute_${ruling}`, { feedbackId }, by);
  await retractPrivately(pieces, piece.practice);
  publish(pieces);
  return null;
}

/** A reply can overtake the news that its note was posted. */
function notesAreAwaited({ all }: Pieces): boolean {
  return all.some(
    ({ status, placement, threadId }) =>
      status === "queued" || (status === "delivered" && placement === "note" && !threadId),
  );
}

/** Whether the reaction has been dealt with, one way or the other. */
async function apply(pieces: Pieces, reaction: Reaction): Promise<boolean> {
  const { step } = pieces;
  const piece = targetOf(pieces, reaction);
  const expired = reaction.expiresAt <= step.now;
  if (reaction.type !== "dispute") {
    const resolvedAt = reaction.type === "resolved" ? (piece?.resolvedAt ?? step.now) : null;
    if (piece) pieces.change(piece, { resolvedAt });
    return piece !== undefined || expired || !notesAreAwaited(pieces);
  }

  const { allowed, placed, commentId } = reaction;
  if (piece?.ruling === "rejected" && allowed) {
    step.log("dispute_refused", { commentId, reason: "rejected_before" });
    await queueRefusal(step, reaction, "dispute_rejected");
    return true;
  }
  if (piece && allowed) {
    await dispute(pieces, piece, reaction);
    return true;
  }
  if (allowed !== false && !expired) {
    if (!placed) step.state.askAt = step.now;
    if (!placed || notesAreAwaited(pieces)) return false;
  }
  const reason =
    allowed === false ? "cannot_write" : placed ? "no_note_named" : "forge_unavailable";
  step.log("dispute_refused", { commentId, reason });
  await queueRefusal(step, reaction, refusals[reason]);
  return true;
}

/** Applies what people did to notes, as far as it can be applied yet. */
export async function applyReactions(pieces: Pieces): Promise<void> {
  const { state } = pieces.step;
  if (state.reactions.length === 0) return;

  const before = pieces.all.map(stateOf).join();
  const left: Reaction[] = [];
  for (const reaction of state.reactions) if (!(await apply(pieces, reaction))) left.push(reaction);
  state.reactions = left.slice(0, keptAtMost);
  if (pieces.all.map(stateOf).join() !== before) publish(pieces);
}

export async function askAboutDisputes(pieces: Pieces): Promise<void> {
  await applyReactions(pieces);

  const { step } = pieces;
  const work = workNameOf(pieces);
  step.state.askAt = null;
  for (const reaction of step.state.reactions) {
    if (!work || reaction.type !== "dispute" || reaction.placed) continue;
    const { commentId, account, allowed } = reaction;
    const payload = { item: addressOf(step.item), work, commentId, account, allowed };
    const sandbox = `reactions/${step.item.id}`;
    step.state.askAt = askAboutDispute(step, { sandbox, key: commentId, payload });
  }
}

/** Only the summary's count hangs on the answer, so a lost task waits for the next review. */
export function askAboutThreads(pieces: Pieces): void {
  const { step, all, policy } = pieces;
  const work = workNameOf(pieces);
  if (!policy.forge || serviceOf(policy.forge).announcesResolving) return;
  if (!work || !all.some(({ threadId, fixedAt }) => threadId !== null && fixedAt === null)) return;

  const payload = { item: addressOf(step.item), work };
  step.dispatch(threadsTask, { sandbox: `reactions/${step.item.id}`, key: "threads", payload });
}

export function threadReaction(threadId: string, resolved: boolean, now: number): Reaction {
  return { type: resolved ? "resolved" : "reopened", threadId, expiresAt: now + keptMs };
}
