import type { CriterionLadder } from "../evidence/ladder.ts";
import { witnessLimits } from "../limits/witness.ts";
import { counted } from "../reports/summary.ts";
import type { Dossier } from "./door.ts";

/** Names of tests and files are quoted, and one may hold a word that only the judge may write. */
const decisionWords = /accept\w*|refus\w*/gi;

function ladderLine({ criterion, summary, rungs, flags }: CriterionLadder): string {
  const noes = rungs.filter(({ name, answer }) => name !== "named" && answer === "no");
  const details = [...noes, ...flags].map(({ detail }) => ` ${detail}`).join("");
  return `Criterion ${criterion}: ${summary}.${details}`;
}

/** What was observed, in sentences, for a judge to start from. It holds no decision. */
export function draftReason(dossier: Omit<Dossier, "digest" | "draftReason">): string {
  const { head, disagreements, missing, ladder, claims, evidence, review } = dossier;
  const problems = review?.observations.flatMap((observation) => observation.problems).length ?? 0;
  const ended = evidence.filter(({ kind, result }) => kind === "ci_run" && result === "failed");

  const lines = [
    ...disagreements,
    ...claims.flatMap(({ kind, text }) =>
      kind === "infeasible" ? `The agent reports the work as infeasible. ${text}`.trim() : [],
    ),
    ...ladder.map(ladderLine),
    ...ended.map(({ summary }) => summary),
    ...evidence.flatMap(({ kind, summary }) =>
      kind === "diff_stat" || kind === "manual_review" ? summary : [],
    ),
    ...(problems > 0 ? [`The practice review found ${counted(problems, "problem")}.`] : []),
    ...missing,
    evidence.length > 0
      ? `Observed at ${head?.slice(0, 12) ?? "no commit"}.`
      : "No evidence was observed.",
  ];
  const text = lines.join("\n").replaceAll(decisionWords, "[…]");
  return text.slice(0, witnessLimits.reasonCharacters).toWellFormed();
}
