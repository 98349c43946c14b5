import { addressOf } from "../../../../adapters/platform/items.ts";
import { consoleUrl, loadWorkspace } from "../../../../adapters/platform/workspaces.ts";
import { disposalOf } from "../../../../adapters/review/feedback/disposals.ts";
import { loadPolicy } from "../../../../adapters/review/feedback/policy.ts";
import { forgeNameOf } from "../../../../core/forges/record.ts";
import { requestIdOf, type WorkComment } from "../../../../core/forges/talk.ts";
import { feedbackLimits } from "../../../../core/platform/limits.ts";
import { backoffMs, hourMs } from "../../../../core/platform/time.ts";
import {
  type Asking,
  type Command,
  type ReplyCommands,
  type ReplyOutcome,
  readCommand,
  repliesAreOn,
  replyTask,
} from "../../../../core/review/feedback/replies/command.ts";
import { disposalBody } from "../../../../core/review/feedback/replies/wording.ts";
import { earliest, untilAnswered } from "../../platform/deadlines.ts";
import type { PartStep, WorkPart } from "../intake/step.ts";
import { queueRefusal, queueReply } from "./reply-actions.ts";

const send = untilAnswered(replyTask, { firstMs: 15_000, longestMs: 60_000 });
const lookAtReview = { firstMs: 250, longestMs: 15_000 };
const waitingAtMost = { all: 50, each: 5 };

interface Waiting extends Asking {
  id: string;
  command: Command;
  canWrite: boolean | null;
  /** For `/assay review`: its request's event, and whether only the review's end is still awaited. */
  requestEventId?: string;
  awaitsReview?: boolean;
  tries: number;
  dueAt: number;
  expiresAt: number;
}

interface RepliesState {
  waiting: Waiting[];
  /** Within the last hour. */
  answeredAt: number[];
}

type RepliesStep = PartStep<RepliesState>;

async function settle(
  step: RepliesStep,
  waiting: Waiting,
  outcome: Exclude<ReplyOutcome, { awaits: unknown }>,
): Promise<void> {
  const { state, now } = step;
  state.waiting = state.waiting.filter((other) => other !== waiting);
  if ("body" in outcome) {
    state.answeredAt = [...state.answeredAt.filter((at) => at > now - hourMs), now];
    return queueReply(step, waiting, outcome.body);
  }
  // Intake logs its own refusal of a review.
  if (waiting.command.name !== "review") {
    step.log("command_refused", { commentId: waiting.commentId, reason: outcome.refusal });
  }
  return queueRefusal(step, waiting, outcome.refusal);
}

async function take(step: RepliesStep, id: string, comment: WorkComment): Promise<void> {
  const { db, item, state, now } = step;
  const command = readCommand(comment);
  if (!command) return;

  const { id: commentId, url, author: account, canWrite, inReplyTo: threadId } = comment;
  if (!repliesAreOn(await loadPolicy(db, item.workspaceId, item.projectId))) {
    if (command.name !== "review")
      step.log("command_refused", { commentId, reason: "posting_off" });
    return;
  }

  const expiresAt = now + feedbackLimits.replyMs;
  const waiting = {
    id,
    command,
    commentId,
    url,
    account,
    canWrite,
    threadId,
    tries: 0,
    dueAt: now,
    expiresAt,
  };
  const theirs = state.waiting.filter((other) => other.account.id === account.id);
  if (theirs.length < waitingAtMost.each && state.waiting.length < waitingAtMost.all)
    state.waiting.push(waiting);
  else await settle(step, waiting, { refusal: "unanswered" });
}

/** A clean review posts nothing else, so the answer waits to say how it ended. */
async function answerReview(step: RepliesStep, waiting: Waiting): Promise<void> {
  const { db, env, item, now } = step;
  const { requestEventId, expiresAt } = waiting;
  const disposal = requestEventId ? await disposalOf(db, item.id, requestEventId) : null;
  if ((disposal?.waiting ?? true) && now < expiresAt) {
    waiting.dueAt = now + backoffMs(waiting.tries++, lookAtReview);
    return;
  }
  if (!disposal) return settle(step, waiting, { refusal: "unanswered" });

  const url = consoleUrl(env, await loadWorkspace(db, item.workspaceId), `/items/${item.id}`);
  return settle(step, waiting, { body: disposalBody({ ...disposal, url }) });
}

/** Commands in comments, each kept until its answer is in the outbox. */
export const repliesPart: WorkPart<RepliesState, ReplyCommands> = {
  initial: () => ({ waiting: [], answeredAt: [] }),

  async onEvent(step, { id, eventId, name, data }) {
    if (name === "commented") await take(step, id, data as WorkComment);
    if (name !== "requested") return;
    const asker = step.state.waiting.find(({ commentId }) => requestIdOf(commentId) === id);
    if (asker) asker.requestEventId = eventId;
  },

  forget({ state }, accountId) {
    state.waiting = state.waiting.filter(({ account }) => account.id !== accountId);
  },

  dueAt: ({ waiting }) => earliest(...waiting.map(({ dueAt }) => dueAt)),

  async advance(step) {
    const { item, state, now } = step;
    for (const waiting of state.waiting.filter(({ dueAt }) => dueAt <= now)) {
      const { id } = waiting;
      if (waiting.awaitsReview) await answerReview(step, waiting);
      else if (waiting.expiresAt <= now) await settle(step, waiting, { refusal: "unanswered" });
      else {
        const order = {
          sandbox: `replies/${item.id}`,
          key: id,
          payload: { item: addressOf(item), id },
        };
        waiting.dueAt = send(step, order, waiting.tries++);
      }
    }
  },

  commands: {
    claimReply({ item, state, now }, { id }) {
      const waiting = state.waiting.find((one) => one.id === id && !one.awaitsReview);
      const work = forgeNameOf(item);
      if (!waiting || !work) return null;

      const answered = state.answeredAt.filter((at) => at > now - hourMs).length;
      return { ...waiting, work, limited: answered >= feedbackLimits.repliesPerHour };
    },

    async finishReply(step, { id, threadId, outcome }) {
      const waiting = step.state.waiting.find((one) => one.id === id);
      if (!waiting) return null;

      waiting.threadId = threadId ?? waiting.threadId;
      if ("awaits" in outcome)
        Object.assign(waiting, { awaitsReview: true, tries: 0, dueAt: step.now });
      else await settle(step, waiting, outcome);
      return null;
    },
  },
};
