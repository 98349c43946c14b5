import {
  type Answer,
  type Failure,
  isAnswer,
  type Message,
  type Prompt,
} from "../../../../core/models/call.ts";
import { defaultOutputTokens, type Sizes, type Tier } from "../../../../core/models/model.ts";
import { withoutThought } from "../../../../core/models/reply.ts";
import { roomAfterCut } from "../../../../core/models/size.ts";
import { toolCallsIn } from "../../../../core/models/tools.ts";
import { reviewLimits } from "../../../../core/platform/limits.ts";
import { isWithholding } from "../../../../core/review/examine/admission/admit.ts";
import { replyToCalls, useTool } from "../../../../core/review/examine/prompts/tools.ts";
import type { Withholding } from "../../../../core/review/examine/sources/capture.ts";
import { withholding } from "../../../../core/review/examine/sources/readiness.ts";
import type { Examiner } from "./examiner.ts";
import type { Model } from "./host.ts";

/** A prompt that brought no answer. */
export interface Miss extends Withholding {
  /** What to make smaller before asking again, if anything would help. */
  shrink: "question" | "sources" | null;
}

/** The model's sizes, and what its prompts ask for. They share it, so a raise is paid for once. */
export interface Room {
  sizes: Sizes | null;
  outputTokens: number;
}

export function roomOf(sizes: Sizes | null): Room {
  return { sizes, outputTokens: sizes?.maxOutputTokens ?? defaultOutputTokens };
}

function cutOffDetail({ text, usage }: Answer): string | undefined {
  if (withoutThought(text).trim() !== "") return undefined;
  return `The model spent all ${usage.outputTokens} tokens of its answer on reasoning. Raise its maxOutputTokens or its context, or lower its effort.`;
}

function missOf(result: Answer | Failure | Withholding): Miss {
  if (isWithholding(result)) return { ...result, shrink: null };

  const detail = isAnswer(result) ? undefined : result.detail;
  switch (result.status) {
    case "truncated":
      return { ...withholding("answer_cut_off", cutOffDetail(result)), shrink: "question" };
    case "broken_stream":
      return { ...withholding("model_failed", detail), shrink: "question" };
    case "context_too_long":
      return { ...withholding("context_too_small"), shrink: "sources" };
    case "no_model":
      return { ...withholding("no_model"), shrink: null };
    case "declined":
      return { ...withholding("answer_unreadable", "The model declined to answer."), shrink: null };
    default:
      return { ...withholding("model_failed", detail), shrink: null };
  }
}

interface Opening extends Pick<Prompt, "system" | "messages" | "schema"> {
  tier: Tier;
  tools: boolean;
  room: Room;
}

/** One conversation with a model, which may use tools before each answer. */
export class Dialogue {
  readonly #model: Model;
  readonly #examiner: Pick<Examiner, "checkout">;
  readonly #opening: Opening;
  readonly #messages: Message[];
  #toolTurnsLeft: number;

  constructor(model: Model, examiner: Pick<Examiner, "checkout">, opening: Opening) {
    this.#model = model;
    this.#examiner = examiner;
    this.#opening = opening;
    this.#messages = [...opening.messages];
    this.#toolTurnsLeft = opening.tools ? reviewLimits.toolTurns : 0;
  }

  /** The model's next answer: to the opening, or to a `reply` to its last. */
  async answer(reply?: Message): Promise<string | Miss> {
    if (reply) this.#messages.push(reply);
    for (;;) {
      const result = await this.#call();
      const answered = !isWithholding(result) && isAnswer(result) && result.status === "answered";
      if (!answered) return missOf(result);

      const text = withoutThought(result.text);
      this.#messages.push({ role: "assistant", text: text.trim() || "(nothing)" });
      const calls = this.#toolTurnsLeft > 0 ? toolCallsIn(text) : [];
      if (calls.length === 0) return text;

      const checkout = await this.#examiner.checkout();
      const replies = await replyToCalls(calls, async (call) =>
        checkout ? useTool(checkout, call) : ["The checkout is unavailable."],
      );
      const closing = --this.#toolTurnsLeft === 0 ? " Use no more tools, and answer now." : "";
      this.#messages.push({ role: "user", text: `${replies}\n# End of sources${closing}` });
    }
  }

  /** One call, and another with more room if the first ran out. */
  async #call(): ReturnType<Model["call"]> {
    const { system, schema, room, tier } = this.#opening;
    const messages = [...this.#messages];
    const prompt: Prompt = { system, messages, schema, maxOutputTokens: room.outputTokens };
    const result = await this.#model.call(prompt, tier);
    const raised = !isWithholding(result) && roomAfterCut(room.sizes, prompt, result);
    if (!raised) return result;

    room.outputTokens = raised;
    return this.#call();
  }
}
