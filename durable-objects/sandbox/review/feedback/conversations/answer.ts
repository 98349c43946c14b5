import { eq } from "drizzle-orm";
import { callModel } from "../../../../../adapters/models/call.ts";
import { assignedModel } from "../../../../../adapters/models/records/models.ts";
import { personalContext } from "../../../../../adapters/review/feedback/conversations.ts";
import {
  conversations,
  conversationTurns,
} from "../../../../../adapters/review/feedback/tables.ts";
import {
  isAnswer,
  type Message,
  type ModelResult,
  type Prompt,
} from "../../../../../core/models/call.ts";
import { defaultOutputTokens, type Sizes } from "../../../../../core/models/model.ts";
import { withoutThought } from "../../../../../core/models/reply.ts";
import { roomAfterCut } from "../../../../../core/models/size.ts";
import { Speech, toolCallsIn } from "../../../../../core/models/tools.ts";
import { feedbackLimits } from "../../../../../core/platform/limits.ts";
import { replyToCalls } from "../../../../../core/review/examine/prompts/tools.ts";
import {
  conversationMessages,
  mentorInstructions,
  repositoryOffer,
  stoppedByDeveloper,
  type TurnEnding,
  type TurnRun,
} from "../../../../../core/review/feedback/conversation.ts";
import type { TaskContext } from "../../../platform/handler.ts";
import { RepositoryReader } from "./repository.ts";

/** The rest of the model's window is left for what tools return, and for the answer. */
const historyShare = 0.5;

interface Opening {
  /** What earlier runs of the turn had said. */
  answer: string;
  messages: Message[];
  reader: RepositoryReader | null;
  model: Sizes | null;
}

/** Null if this run is no longer the turn's. */
export async function openTurn(context: TaskContext, run: TurnRun): Promise<Opening | null> {
  const { db, workspaceId } = context;
  const [[[conversation], turns], model] = await Promise.all([
    db.batch([
      db.select().from(conversations).where(eq(conversations.id, run.conversationId)),
      db
        .select()
        .from(conversationTurns)
        .where(eq(conversationTurns.conversationId, run.conversationId))
        .orderBy(conversationTurns.id),
    ]),
    assignedModel(db, workspaceId, "conversation"),
  ]);
  const turn = turns.find(({ id }) => id === run.turnId);
  if (!conversation || turn?.status !== "running" || turn.epoch !== run.epoch) return null;

  const { documents, repositories } = await personalContext(
    context,
    workspaceId,
    conversation.memberId,
  );
  const earlier = turns.filter((one) => one !== turn);
  const roomTokens = (model?.contextTokens ?? 0) * historyShare;
  return {
    answer: turn.answer,
    messages: conversationMessages(documents, earlier, turn, roomTokens),
    reader: repositories.length > 0 ? new RepositoryReader(context, repositories) : null,
    model,
  };
}

function failed(stopReason: string, stopDetail: string): TurnEnding {
  return { status: "failed", stopReason, stopDetail };
}

function endingOf(result: ModelResult): TurnEnding {
  if (result.status === "cancelled") return stoppedByDeveloper;
  if (!isAnswer(result)) return failed(result.status, result.detail);
  if (result.status === "declined") return failed("declined", "The model declined to answer.");
  if (result.status === "truncated") {
    return { status: "stopped", stopReason: "truncated", stopDetail: "Resume it for the rest." };
  }
  if (withoutThought(result.text).trim() === "")
    return failed("empty_answer", "The model said nothing.");
  return { status: "complete", stopReason: null, stopDetail: null };
}

/** Calls the model, and the tools that it asks for, until it has answered. */
export async function converse(
  context: TaskContext,
  { turnId }: TurnRun,
  { messages, reader, model }: Opening,
  signal: AbortSignal,
  say: (text: string) => void,
): Promise<TurnEnding> {
  const prompt: Prompt = {
    system: reader ? `${mentorInstructions}\n${repositoryOffer}` : mentorInstructions,
    messages,
    maxOutputTokens: model?.maxOutputTokens ?? defaultOutputTokens,
  };

  for (let call = 1; call <= feedbackLimits.turnCalls; call++) {
    let speech = new Speech();
    const result = await callModel(context, {
      ...prompt,
      callId: `turn-${call}`,
      subjectId: turnId,
      projectId: null,
      purpose: "conversation",
      band: "interactive",
      signal,
      onStart() {
        speech = new Speech();
      },
      onText(piece) {
        const text = speech.hear(piece);
        if (text) say(text);
        return speech.hasSpoken;
      },
    });

    const raised = !speech.hasSpoken && roomAfterCut(model, prompt, result);
    if (raised) {
      prompt.maxOutputTokens = raised;
      continue;
    }

    const text = result.status === "answered" ? withoutThought(result.text) : "";
    const calls = toolCallsIn(text);
    if (calls.length === 0) {
      if (speech.rest()) say(speech.rest());
      return endingOf(result);
    }

    const replies = await replyToCalls(calls, async (each) =>
      reader ? reader.use(each) : ["There are no tools."],
    );
    messages.push({ role: "assistant", text }, { role: "user", text: replies });
    if (speech.hasSpoken) say("\n\n");
  }
  return failed("step_limit", "The model used all the calls of a turn without answering.");
}
