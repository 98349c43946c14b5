import type { ActionNews } from "../../../../core/outbox/action.ts";
import type { FeedbackCommands } from "../../../../core/review/feedback/commands.ts";
import { earliest, isDue } from "../../platform/deadlines.ts";
import type { WorkPart } from "../intake/step.ts";
import { decideFeedback, dropProposals } from "./approval.ts";
import { clearAction } from "./clearance.ts";
import { markObservation, unmarkObservation } from "./marks.ts";
import { type FeedbackState, initialFeedbackState, piecesOf } from "./pieces.ts";
import { publish } from "./publish.ts";
import {
  applyReactions,
  askAboutDisputes,
  reactionIn,
  ruleOnDispute,
  threadReaction,
} from "./reactions.ts";
import { askAboutQuotes, mayRetire, retireOffPractices, takeQuotes } from "./retired.ts";
import { advanceComposition, compositionCommands, startComposition } from "./runs.ts";
import { settleAction, tagOf } from "./settle.ts";

/** A work item's feedback: composed after each seal, kept true as the work and people's views change. */
export const feedbackPart: WorkPart<FeedbackState, FeedbackCommands> = {
  initial: initialFeedbackState,
  onSeal: startComposition,

  async onEvent(step, event) {
    const news = event.name === "action_settled" ? (event.data as ActionNews) : null;
    const tag = tagOf(news?.tag);
    const reaction = reactionIn(step, event);
    const closed =
      (event.name === "closed" || event.name === "merged") && step.record?.state !== "open";
    const changed = event.name === "pushed" || event.name === "edited";
    const { spoken, watched, reactions } = step.state;
    const concerned =
      spoken &&
      (tag ||
        reaction ||
        ((closed || changed) && reactions.length > 0) ||
        (closed && watched?.proposed !== false) ||
        (changed && (await mayRetire(step))));
    if (!concerned && reaction?.type !== "dispute") return;

    const pieces = await piecesOf(step);
    if (closed) dropProposals(pieces);
    if (changed && retireOffPractices(pieces)) publish(pieces);
    if (changed) askAboutQuotes(pieces);
    if (news && tag) settleAction(pieces, news, tag);
    if (reaction) step.state.reactions.push(reaction);
    await applyReactions(pieces);
  },

  forget({ state }, accountId) {
    state.reactions = state.reactions.filter(
      (one) => one.type !== "dispute" || one.account.id !== accountId,
    );
    if (state.seen?.work.author?.id === accountId) state.seen = null;
  },

  dueAt: ({ runs, askAt }) => earliest(runs[0]?.dueAt, askAt),

  async advance(step) {
    const { state, now } = step;
    const [run] = state.runs;
    if (run && run.dueAt <= now) await advanceComposition(step, run);
    if (isDue(state.askAt, now)) await askAboutDisputes(await piecesOf(step));
  },

  commands: {
    ...compositionCommands,
    clearAction,
    decideFeedback,
    markObservation,
    unmarkObservation,
    ruleOnDispute,
    takeQuotes,

    async placeDispute(step, { commentId, ...facts }) {
      const waiting = step.state.reactions.find(
        (one) => one.type === "dispute" && one.commentId === commentId,
      );
      if (waiting) Object.assign(waiting, facts, { placed: true });
      await applyReactions(await piecesOf(step));
      return null;
    },

    async takeThreads(step, threads) {
      const pieces = await piecesOf(step);
      for (const { threadId, resolved } of threads) {
        if (!pieces.all.some((piece) => piece.threadId === threadId)) continue;
        step.state.reactions.push(threadReaction(threadId, resolved, step.now));
      }
      await applyReactions(pieces);
      return null;
    },
  },
};
