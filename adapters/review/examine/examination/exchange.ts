import {
  isWithholding,
  type Refused,
  type Upheld,
  withMend,
} from "../../../../core/review/examine/admission/admit.ts";
import { readAnswers } from "../../../../core/review/examine/prompts/answers.ts";
import { mendMessage } from "../../../../core/review/examine/prompts/prompt.ts";
import type { Withholding } from "../../../../core/review/examine/sources/capture.ts";
import { withholding } from "../../../../core/review/examine/sources/readiness.ts";
import type { Dialogue, Miss } from "./dialogue.ts";
import type { Examiner } from "./examiner.ts";
import type { Model } from "./host.ts";
import type { Question } from "./plan.ts";

export type Judgements = Map<string, Upheld | Withholding>;

function refusalsIn(result: Upheld | (Withholding & { refused?: Refused[] })): Refused[] {
  return isWithholding(result) ? (result.refused ?? [result]) : result.refused;
}

/** The finding call about one part of the work: an answer, and one chance to mend it. */
export async function find(
  dialogue: Dialogue,
  examiner: Examiner,
  questions: Question[],
  onRefusal: Model["onRefusal"],
): Promise<Judgements | Miss> {
  async function judge(answer: string, asked: Question[]): Promise<Judgements> {
    const read = readAnswers(
      answer,
      asked.map(({ practice }) => practice),
    );
    const judged: Judgements = new Map();
    for (const question of asked) {
      const { practice } = question;
      const proposed = read.get(practice) ?? withholding("answer_unreadable");
      const result = isWithholding(proposed) ? proposed : await examiner.admit(question, proposed);
      const [refusal] = refusalsIn(result);
      if (refusal) onRefusal?.({ practice, reason: refusal.reason });
      judged.set(practice, result);
    }
    return judged;
  }

  const answer = await dialogue.answer();
  if (typeof answer !== "string") return answer;

  const judged = await judge(answer, questions);
  const faults = [...judged].map(([practice, result]) => [practice, refusalsIn(result)] as const);
  const refused = new Map(faults.filter(([, all]) => all.length > 0));
  if (refused.size === 0) return judged;

  const mended = await dialogue.answer(mendMessage(refused));
  if (typeof mended !== "string") return judged;

  const again = questions.filter(({ practice }) => refused.has(practice));
  for (const [practice, result] of await judge(mended, again)) {
    const first = judged.get(practice);
    // Silence about a refused candidate leaves the first refusal as the reason.
    const silent = isWithholding(result) && result.reason === "answer_unreadable";
    if (first && !isWithholding(first)) judged.set(practice, withMend(first, result));
    else if (!silent) judged.set(practice, result);
  }
  return judged;
}
