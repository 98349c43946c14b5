import {
  type Answer,
  type Failure,
  isAnswer,
  type Message,
  type Prompt,
} from "../../../../core/models/call.ts";
import type { Tier } from "../../../../core/models/model.ts";
import { reviewLimits } from "../../../../core/platform/limits.ts";
import { isWithholding, type Upheld } from "../../../../core/review/examine/admission/admit.ts";
import { readAnswers } from "../../../../core/review/examine/prompts/answers.ts";
import { instructions, mendMessage } from "../../../../core/review/examine/prompts/prompt.ts";
import { toolCallsIn, useTools } from "../../../../core/review/examine/prompts/tools.ts";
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
  #toolTurnsLeft: number;

  constructor(
    model: Model,
    examiner: Examiner,
    opening: { messages: Message[]; tier: Tier; tools: boolean },
  ) {
    this.#model = model;
    this.#examiner = examiner;
    this.#tier = opening.tier;
    this.#toolTurnsLeft = opening.tools ? reviewLimits.toolTurns : 0;
    this.#prompt = {
      system: instructions,
      messages: [...opening.messages],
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
    for (;;) {
      const result = await this.#model.call(this.#prompt, this.#tier);
      const answered = !isWithholding(result) && isAnswer(result) && result.status === "answered";
      if (!answered) return missOf(result);

      const { text } = result;
      const calls = this.#toolTurnsLeft > 0 ? toolCallsIn(text) : [];
      if (calls.length === 0) return text;

      const replies = await useTools(await this.#examiner.checkout(), calls);
      const closing = --this.#toolTurnsLeft === 0 ? " Use no more tools, and answer now." : "";
      this.#prompt.messages.push(
        { role: "assistant", text },
        { role: "user", text: `${replies}\n# End of sources${closing}` },
      );
    }
  }
}
