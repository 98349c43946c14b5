import { callModel } from "../../../adapters/models/call.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import { isRefusal } from "../../../core/api/refusal.ts";
import type { FeedbackCommands } from "../../../core/feedback/commands.ts";
import { composerInstructions, type Draft, readWordings } from "../../../core/feedback/composer.ts";
import type { CompositionStop } from "../../../core/feedback/feedback.ts";
import type { Words } from "../../../core/feedback/wording.ts";
import { feedbackLimits } from "../../../core/limits/feedback.ts";
import { isAnswer, type Message } from "../../../core/models/call.ts";
import type { RunOrder } from "../../../core/reviews/run.ts";
import type { TaskContext } from "../handler.ts";
import { underLease } from "../measure/lease.ts";

const answerTokens = 2000;

async function word(
  context: TaskContext,
  { item, reviewId }: RunOrder,
  drafts: Draft[],
  signal: AbortSignal,
): Promise<{ words: Record<string, Words>; stop: CompositionStop | null }> {
  const words: Record<string, Words> = {};
  const messages: Message[] = [{ role: "user", text: JSON.stringify({ pieces: drafts }) }];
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
      system: composerInstructions,
      messages,
      maxOutputTokens: answerTokens,
    });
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
export async function compose(context: TaskContext, order: RunOrder): Promise<void> {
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
