import {
  type Answer,
  type Failure,
  isAnswer,
  type Message,
  type Prompt,
} from "../../../../core/models/call.ts";
import type { Sizes, Tier } from "../../../../core/models/model.ts";
import { withoutThought } from "../../../../core/models/reply.ts";
import { roomAfterCut } from "../../../../core/models/size.ts";
import { toolCallsIn } from "../../../../core/models/tools.ts";
import { reviewLimits } from "../../../../core/platform/limits.ts";
import {
  isWithholding,
  type Refused,
  type Upheld,
  withMend,
} from "../../../../core/review/examine/admission/admit.ts";
import { readAnswers, reviewSchema } from "../../../../core/review/examine/prompts/answers.ts";
import { instructions, mendMessage } from "../../../../core/review/examine/prompts/prompt.ts";
import { replyToCalls, useTool } from "../../../../core/review/examine/prompts/tools.ts";
import type { Withholding } from "../../../../core/review/examine/sources/capture.ts";
import { withholding } from "../../../../core/review/examine/sources/readiness.ts";
import type { Examiner } from "./examiner.ts";
import type { Model } from "./host.ts";
import type { Question } from "./plan.ts";

/** An exchange that brought no answer. */
export interface Miss extends Withholding {
  /** What to make smaller before asking again, if anything would help. */
  shrink: "question" | "sources" | null;
}

export type Judgements = Map<string, Upheld | Withholding>;

/** The model's sizes, and what its prompts ask for. They share it, so a raise is paid for once. */
export interface Room {
  sizes: Sizes | null;
  outputTokens: number;
}

function refusalsIn(result: Upheld | (Withholding & { refused?: Refused[] })): Refused[] {
  return isWithholding(result) ? (result.refused ?? [result]) : result.refused;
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

/** One conversation about one prompt: tool turns, an answer, and one chance to mend it. */
export class Exchange {
  readonly #model: Model;
  readonly #examiner: Examiner;
  readonly #messages: Message[];
  readonly #room: Room;
  readonly #tier: Tier;
  #toolTurnsLeft: number;

  constructor(
    model: Model,
    examiner: Examiner,
    opening: { messages: Message[]; tier: Tier; tools: boolean; room: Room },
  ) {
    this.#model = model;
    this.#examiner = examiner;
    this.#tier = opening.tier;
    this.#toolTurnsLeft = opening.tools ? reviewLimits.toolTurns : 0;
    this.#messages = [...opening.messages];
    this.#room = opening.room;
  }

  async run(questions: Question[]): Promise<Judgements | Miss> {
    const answer = await this.#answer();
    if (typeof answer !== "string") return answer;

    const judged = await this.#judge(answer, questions);
    const faults = [...judged].map(([practice, result]) => [practice, refusalsIn(result)] as const);
    const refused = new Map(faults.filter(([, all]) => all.length > 0));
    if (refused.size === 0) return judged;

    this.#messages.push(
      { role: "assistant", text: answer.trim() || "(nothing)" },
      mendMessage(refused),
    );
    const mended = await this.#answer();
    if (typeof mended !== "string") return judged;

    const again = questions.filter(({ practice }) => refused.has(practice));
    for (const [practice, result] of await this.#judge(mended, again)) {
      const first = judged.get(practice);
      // Silence about a refused candidate leaves the first refusal as the reason.
      const silent = isWithholding(result) && result.reason === "answer_unreadable";
      if (first && !isWithholding(first)) judged.set(practice, withMend(first, result));
      else if (!silent) judged.set(practice, result);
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
      const [refusal] = refusalsIn(result);
      if (refusal) this.#model.onRefusal?.({ practice, reason: refusal.reason });
      judged.set(practice, result);
    }
    return judged;
  }

  /** One call, and another with more room if the first ran out. */
  async #call(): ReturnType<Model["call"]> {
    const prompt: Prompt = {
      system: instructions,
      messages: this.#messages,
      schema: reviewSchema(),
      maxOutputTokens: this.#room.outputTokens,
    };
    const result = await this.#model.call(prompt, this.#tier);
    const raised = !isWithholding(result) && roomAfterCut(this.#room.sizes, prompt, result);
    if (!raised) return result;

    this.#room.outputTokens = raised;
    return this.#call();
  }

  async #answer(): Promise<string | Miss> {
    for (;;) {
      const result = await this.#call();
      const answered = !isWithholding(result) && isAnswer(result) && result.status === "answered";
      if (!answered) return missOf(result);

      const text = withoutThought(result.text);
      const calls = this.#toolTurnsLeft > 0 ? toolCallsIn(text) : [];
      if (calls.length === 0) return text;

      const checkout = await this.#examiner.checkout();
      const replies = await replyToCalls(calls, async (call) =>
        checkout ? useTool(checkout, call) : ["The checkout is unavailable."],
      );
      const closing = --this.#toolTurnsLeft === 0 ? " Use no more tools, and answer now." : "";
      this.#messages.push(
        { role: "assistant", text },
        { role: "user", text: `${replies}\n# End of sources${closing}` },
      );
    }
  }
}
