import { forgeFor } from "../../../../adapters/forges/connections.ts";
import { callModel } from "../../../../adapters/models/call.ts";
import { assignedModel } from "../../../../adapters/models/records/models.ts";
import { commandsOf } from "../../../../adapters/platform/objects.ts";
import { loadObservations } from "../../../../adapters/review/examine/observations.ts";
import { diffFromForge } from "../../../../core/forges/diff.ts";
import { isForgeFailure, isPassing } from "../../../../core/forges/failure.ts";
import { isAnswer, type Message } from "../../../../core/models/call.ts";
import { defaultOutputTokens } from "../../../../core/models/model.ts";
import { roomAfterCut } from "../../../../core/models/size.ts";
import { isRefusal } from "../../../../core/platform/api/refusal.ts";
import { feedbackLimits } from "../../../../core/platform/limits.ts";
import type { RunOrder } from "../../../../core/review/examine/run.ts";
import {
  composeTask,
  type DisputeQuestion,
  disputeTask,
  type FeedbackCommands,
  type QuotesQuestion,
  quotesTask,
  threadsTask,
} from "../../../../core/review/feedback/commands.ts";
import {
  composerInstructions,
  type Draft,
  readWordings,
} from "../../../../core/review/feedback/composer.ts";
import { readDispute } from "../../../../core/review/feedback/dispute.ts";
import type { CompositionStop } from "../../../../core/review/feedback/feedback.ts";
import { isGoneFrom } from "../../../../core/review/feedback/problems.ts";
import type { Words } from "../../../../core/review/feedback/wording.ts";
import { handleTask, type TaskContext } from "../../platform/handler.ts";
import { underLease } from "../examine/lease.ts";

async function word(
  context: TaskContext,
  { item, reviewId }: RunOrder,
  drafts: Draft[],
  signal: AbortSignal,
): Promise<{ words: Record<string, Words>; stop: CompositionStop | null }> {
  const words: Record<string, Words> = {};
  const messages: Message[] = [{ role: "user", text: JSON.stringify({ pieces: drafts }) }];
  const model = await assignedModel(context.db, context.workspaceId, "compose");
  const maxOutputTokens = model?.maxOutputTokens ?? defaultOutputTokens;
  const prompt = { system: composerInstructions, messages, maxOutputTokens };
  let [calls, edits] = [0, 0];

  for (;;) {
    const wanting = drafts.filter(({ id }) => !words[id]);
    if (wanting.length === 0) return { words, stop: null };
    if (calls > 0) edits += wanting.length;
    if (++calls > feedbackLimits.composerCalls || edits > feedbackLimits.composerEdits) {
      return { words, stop: "step_limit" };
    }

    const result = await callModel(context, {
      callId: `compose-${calls}`,
      subjectId: reviewId,
      projectId: item.projectId,
      purpose: "compose",
      band: "batch",
      signal,
      ...prompt,
    });
    prompt.maxOutputTokens = roomAfterCut(model, prompt, result) ?? prompt.maxOutputTokens;
    if (!isAnswer(result) || result.status === "declined")
      return { words, stop: "composer_failed" };

    const reading = readWordings(wanting, result.text);
    Object.assign(words, reading.words);
    messages.push(
      { role: "assistant", text: result.text || "{}" },
      { role: "user", text: `${reading.faults.join(" ")} Answer again for those alone.` },
    );
  }
}

/** One run of the composer. Feedback does not wait long for better words: plain ones then go out. */
async function compose(context: TaskContext, order: RunOrder): Promise<void> {
  const { reviewId, epoch } = order;
  const send = commandsOf<FeedbackCommands>(context.env, order.item);
  const drafts = await send("claimComposition", { reviewId, epoch });
  if (isRefusal(drafts)) return;

  const lease = {
    renew: () => send("renewComposition", { reviewId, epoch }),
    fail: () => send("finishComposition", { reviewId, epoch, words: {}, stop: "composer_failed" }),
  };
  await underLease(lease, async (lost) => {
    const signal = AbortSignal.any([lost, AbortSignal.timeout(feedbackLimits.composerMs)]);
    const worded = await word(context, order, drafts, signal);
    await send("finishComposition", { reviewId, epoch, ...worded });
  });
}

async function lookForQuotes(
  { env, db }: TaskContext,
  { item, pullRequest, head, notes }: QuotesQuestion,
): Promise<void> {
  const forge = await forgeFor(env, db, item.projectId ?? "");
  const changed = isForgeFailure(forge) ? forge : await forge.changedFiles(pullRequest);
  if (isForgeFailure(changed)) return;

  const diff = diffFromForge(changed);
  const observations = await loadObservations(
    { env, db },
    notes.map(({ observationId }) => observationId),
  );
  const answers = notes.map(({ id, observationId, problem }) => {
    const cited = observations
      .find((one) => one.id === observationId)
      ?.problems.find(({ identity }) => identity === problem)?.citations[0];
    return { id, gone: cited !== undefined && isGoneFrom(diff, cited) };
  });
  await commandsOf<FeedbackCommands>(env, item)("takeQuotes", { head, answers });
}

/** While the forge is down this reports nothing, and the item asks again. */
async function lookAtDispute(
  { env, db }: TaskContext,
  { item, work, commentId, account, allowed }: DisputeQuestion,
): Promise<void> {
  const forge = await forgeFor(env, db, item.projectId ?? "");
  if (isForgeFailure(forge)) return;

  const [canWrite, notes] = await Promise.all([
    allowed ?? forge.canWrite(account),
    work.kind === "pull_request" ? forge.comments(work, "line") : { comments: [] },
  ]);
  if (isForgeFailure(notes) || (isForgeFailure(canWrite) && isPassing(canWrite))) return;

  // A comment on the work may have the same id as some note.
  const reply = notes.comments.find(
    ({ id, author, body }) => id === commentId && author?.id === account.id && readDispute(body),
  );
  const facts = { commentId, allowed: canWrite === true, threadId: reply?.threadId ?? null };
  await commandsOf<FeedbackCommands>(env, item)("placeDispute", facts);
}

async function lookAtThreads(
  { env, db }: TaskContext,
  { item, work }: Pick<DisputeQuestion, "item" | "work">,
): Promise<void> {
  const forge = await forgeFor(env, db, item.projectId ?? "");
  const notes = isForgeFailure(forge) ? forge : await forge.comments(work, "line");
  if (isForgeFailure(notes)) return;

  const threads = Array.from(
    Map.groupBy(notes.comments, ({ threadId }) => threadId),
    ([threadId, comments]) => ({ threadId, resolved: comments.some(({ resolved }) => resolved) }),
  );
  await commandsOf<FeedbackCommands>(env, item)("takeThreads", threads);
}

export const feedbackTasks = [
  handleTask(composeTask, compose),
  handleTask(disputeTask, lookAtDispute),
  handleTask(quotesTask, lookForQuotes),
  handleTask(threadsTask, lookAtThreads),
];
