import {
  asksForReview,
  type CommentRequest,
  type CommentRequestCommands,
  commentRequestTask,
  type WorkComment,
} from "../../../../core/forges/talk.ts";
import type { PartTurn, WorkPart } from "./part.ts";

const firstResendMs = 15_000;
const sendsAtMost = 10;
const pendingAtMost = 20;

interface Pending {
  request: CommentRequest;
  sends: number;
  dueAt: number;
}

function settle(turn: PartTurn<Pending[]>, id: string): boolean {
  const wasPending = turn.state.some(({ request }) => request.id === id);
  turn.state = turn.state.filter(({ request }) => request.id !== id);
  return wasPending;
}

function refuseRequest(turn: PartTurn<Pending[]>, id: string, reason: string): null {
  if (settle(turn, id)) turn.log("request_refused", { reason });
  return null;
}

/** `/assay review` comments, each kept until the forge has said whether its author may ask. */
export const commentRequestsPart: WorkPart<Pending[], CommentRequestCommands> = {
  initial: () => [],
  commands: { refuseCommentRequest: (turn, { id, reason }) => refuseRequest(turn, id, reason) },

  onEvent(turn, { id, name, data }) {
    if (name === "requested") settle(turn, id);
    const comment = data as WorkComment;
    const asked = name === "commented" && asksForReview(comment);
    if (!asked) return;

    const { author, canWrite } = comment;
    if (canWrite === false || turn.state.length >= pendingAtMost) {
      turn.log("request_refused", { reason: canWrite === false ? "cannot_write" : "rate_limited" });
      return;
    }
    const request = { ...asked, id: `comment:${comment.id}`, author, canWrite };
    turn.state.push({ request, sends: 0, dueAt: turn.now });
  },

  forget(turn, accountId) {
    turn.state = turn.state.filter(({ request }) => request.author.id !== accountId);
  },

  dueAt: (pending) => (pending.length > 0 ? Math.min(...pending.map(({ dueAt }) => dueAt)) : null),

  advance(turn) {
    const { id, ...item } = turn.item;
    for (const pending of turn.state.filter(({ dueAt }) => dueAt <= turn.now)) {
      const { request } = pending;
      if (pending.sends === sendsAtMost) {
        refuseRequest(turn, request.id, "forge_unavailable");
        continue;
      }
      pending.dueAt = turn.now + firstResendMs * 2 ** pending.sends++;
      turn.dispatch(commentRequestTask, {
        sandbox: id,
        key: request.id,
        payload: { item, request },
      });
    }
  },
};
