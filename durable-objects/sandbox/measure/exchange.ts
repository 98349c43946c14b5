import { isWithholding, type Upheld } from "../../../core/admission/admit.ts";
import { reviewLimits } from "../../../core/limits/reviews.ts";
import {
  type Answer,
  type Failure,
  isAnswer,
  type Message,
  type Prompt,
  type ToolCall,
} from "../../../core/models/call.ts";
import type { Tier } from "../../../core/models/model.ts";
import { readAnswers } from "../../../core/prompts/answers.ts";
import { instructions, mendMessage } from "../../../core/prompts/prompt.ts";
import { checkoutTools, useTool } from "../../../core/prompts/tools.ts";
import type { Withholding } from "../../../core/sources/capture.ts";
import { withholding } from "../../../core/sources/readiness.ts";
import type { Examiner } from "./examiner.ts";
import type { Question } from "./plan.ts";

/** The model, as whoever pays for it lends it. It throws a `Setback` when the answer must wait. */
export interface Model {
  call(prompt: Prompt, tier: Tier): Promise<Answer | Failure | Withholding>;
  /** Told of each candidate that admission refuses, whether or not it is then mended. */
  onRefusal?(refusal: { practice: string; reason: string }): void;
}

/** An exchange that brought no answer. */
export interface Miss extends Withholding {
  /** What to make smaller before asking again, if anything would help. */
  shrink: "question" | "sources" | null;
}

export type Judgements = Map<string, Upheld | Withholding>;

const toolCallsPerTurn = 8;

function missOf(result: Answer | Failure | Withholding): Miss {
  if (isWithholding(result)) return { ...result, shrink: null };

  const detail = isAnswer(result) ? undefined : result.detail;
  switch (result.status) {
    case "truncated":
      return { ...withholding("answer_cut_off"), shrink: "question" };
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

/** One conversation about one prompt: tool turns, an answer, and one chance to mend it. */
export class Exchange {
  readonly #model: Model;
  readonly #examiner: Examiner;
  readonly #prompt: Prompt;
  readonly #tier: Tier;
  #toolTurnsLeft: number = reviewLimits.toolTurns;

  constructor(
    model: Model,
    examiner: Examiner,
    opening: { messages: Message[]; tier: Tier; tools: boolean },
  ) {
    this.#model = model;
    this.#examiner = examiner;
    this.#tier = opening.tier;
    this.#prompt = {
      system: instructions,
      messages: [...opening.messages],
      tools: opening.tools ? checkoutTools() : undefined,
      maxOutputTokens: reviewLimits.answerTokens,
    };
  }

  async run(questions: Question[]): Promise<Judgements | Miss> {
    const answer = await this.#answer();
    if (typeof answer !== "string") return answer;

    const judged = await this.#judge(answer, questions);
    const refused = [...judged].flatMap(([practice, result]) =>
      isWithholding(result) ? { practice, ...result } : [],
    );
    if (refused.length === 0) return judged;

    this.#prompt.messages.push(
      { role: "assistant", text: answer.trim() || "(nothing)" },
      mendMessage(refused),
    );
    const mended = await this.#answer();
    if (typeof mended !== "string") return judged;

    const again = questions.filter((each) =>
      refused.some(({ practice }) => practice === each.practice),
    );
    for (const [practice, result] of await this.#judge(mended, again)) {
      // Silence about a refused candidate leaves the first refusal as the reason.
      if (!isWithholding(result) || result.reason !== "answer_unreadable")
        judged.set(practice, result);
    }
    return judged;
  }

  async #judge(answer: string, questions: Question[]): Promise<Judgements> {
    const read = readAnswers(
      answer,
      questions.map(({ practice }) => practice),
    );
    const judged: Judgements = new Map();
    for (const question of questions) {
      const { practice } = question;
      const proposed = read.get(practice) ?? withholding("answer_unreadable");
      const result = isWithholding(proposed)
        ? proposed
        : await this.#examiner.admit(question, proposed);
      if (isWithholding(result)) this.#model.onRefusal?.({ practice, reason: result.reason });
      judged.set(practice, result);
    }
    return judged;
  }

  async #answer(): Promise<string | Miss> {
    const { messages, tools } = this.#prompt;
    for (;;) {
      const result = await this.#model.call(this.#prompt, this.#tier);
      if (isWithholding(result) || !isAnswer(result) || result.status !== "answered")
        return missOf(result);

      const { text, toolCalls } = result;
      if (toolCalls.length === 0 || !tools || this.#toolTurnsLeft === 0) return text;

      this.#toolTurnsLeft -= 1;
      messages.push({ role: "assistant", text, toolCalls }, ...(await this.#useTools(toolCalls)));
      if (this.#toolTurnsLeft === 0)
        messages.push({ role: "user", text: "Use no more tools. Answer now." });
    }
  }

  async #useTools(calls: ToolCall[]): Promise<Message[]> {
    const checkout = await this.#examiner.checkout();
    const replies: Message[] = [];
    for (const [index, call] of calls.entries()) {
      const refusal = checkout ? "Too many calls at once." : "The checkout is unavailable.";
      const text = checkout && index < toolCallsPerTurn ? await useTool(checkout, call) : refusal;
      replies.push({ role: "tool", toolCallId: call.id, text });
    }
    return replies;
  }
}
