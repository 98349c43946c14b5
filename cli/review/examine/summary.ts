import { Setback } from "../../../adapters/review/examine/examination/setback.ts";
import { answerAbout } from "../../../adapters/review/feedback/answers.ts";
import { withholding } from "../../../core/review/examine/sources/readiness.ts";
import type { WorkAnswer } from "../../../core/review/feedback/replies/answer.ts";
import {
  caveatsOf,
  sizeOfChange,
  subjectsListed,
} from "../../../core/review/feedback/replies/wording.ts";
import { placeName } from "../../../core/review/feedback/wording.ts";
import { resolveScope } from "../../../core/review/practices/scope.ts";
import { printable } from "../../platform/terminal.ts";
import type { LocalChange } from "./change.ts";
import { hosted, localWork } from "./host.ts";
import type { ExamineOptions } from "./local.ts";
import { localModel } from "./model.ts";

export async function summarise(change: LocalChange, options: ExamineOptions): Promise<WorkAnswer> {
  const { model: chosen = await localModel(), ignore } = options;
  const setting = { model: chosen, scope: resolveScope(ignore ? { ignorePaths: ignore } : {}) };
  const { host, model, record } = await hosted(await localWork(change), setting, []);
  return answerAbout(host, model, record, {}).catch((error: unknown) => {
    if (!(error instanceof Setback)) throw error;
    // The review has been paid for, so it is printed with what needs no model.
    console.error(`The model gave no summary: ${printable(error.stop.detail)}`);
    const missed = withholding("model_failed", error.stop.detail);
    return answerAbout(host, { call: async () => missed }, record, {});
  });
}

export function summaryText(answer: WorkAnswer): string {
  const points = answer.points.map(
    ({ text, citations }) => `${text} (${[...new Set(citations.map(placeName))].join(", ")})`,
  );
  const list = points.length > 0 ? points : answer.subjects.slice(0, subjectsListed);
  const lines = [...list.map((line) => `- ${line}`), sizeOfChange(answer), ...caveatsOf(answer)];
  return [
    "Summary:",
    ...lines.map((line) => `  ${printable(line).replaceAll(/\s+/g, " ")}`),
    "",
  ].join("\n");
}
