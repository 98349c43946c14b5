import { addressOf } from "../../../../adapters/platform/items.ts";
import {
  asksForReview,
  type CommentRequest,
  type CommentRequestCommands,
  commentRequestTask,
  requestIdOf,
  type WorkComment,
} from "../../../../core/forges/talk.ts";
import { earliest, untilAnswered } from "../../platform/deadlines.ts";
import type { PartStep, WorkPart } from "./step.ts";

const vet = untilAnswered(commentRequestTask, { firstMs: 15_000 });
const sendsAtMost = 10;
const pendingAtMost = 20;

interface Pending {
  request: CommentRequest;
  sends: number;
  dueAt: number;
}

function settle(step: PartStep<Pending[]>, id: string): boolean {
  const wasPending = step.state.some(({ request }) => request.id === id);
  step.state = step.state.filter(({ request }) => request.id !== id);
  return wasPending;
}

function refuseRequest(step: PartStep<Pending[]>, id: string, reason: string): null {
  if (settle(step, id)) step.log("request_refused", { reason });
  return null;
}

/** `/assay review` comments, each kept until the forge has said whether its author may ask. */
export const commentRequestsPart: WorkPart<Pending[], CommentRequestCommands> = {
  initial: () => [],
  commands: { refuseCommentRequest: (step, { id, reason }) => refuseRequest(step, id, reason) },

  onEvent(step, { id, name, data }) {
    if (name === "requested") settle(step, id);
    const comment = data as WorkComment;
    const asked = name === "commented" && asksForReview(comment);
    if (!asked) return;

    const { author, canWrite } = comment;
    if (canWrite === false || step.state.length >= pendingAtMost) {
      step.log("request_refused", { reason: canWrite === false ? "cannot_write" : "rate_limited" });
      return;
    }
    const request = { ...asked, id: requestIdOf(comment.id), author, canWrite };
    step.state.push({ request, sends: 0, dueAt: step.now });
  },

  forget(step, accountId) {
    step.state = step.state.filter(({ request }) => request.author.id !== accountId);
  },

  dueAt: (pending) => earliest(...pending.map(({ dueAt }) => dueAt)),

  advance(step) {
    for (const pending of step.state.filter(({ dueAt }) => dueAt <= step.now)) {
      const { request } = pending;
      if (pending.sends === sendsAtMost) {
        refuseRequest(step, request.id, "forge_unavailable");
        continue;
      }
      const order = {
        sandbox: step.item.id,
        key: request.id,
        payload: { item: addressOf(step.item), request },
      };
      pending.dueAt = vet(step, order, pending.sends++);
    }
  },
};
