import { clip } from "../../platform/wording.ts";
import type { Dossier } from "./door.ts";

const factsKept = 200;
const factCharacters = 300;

/** What a door says, a line each, short enough for a form to carry and bring back. */
export function factsOf(dossier: Dossier): string[] {
  const { head, pullRequest, disagreements, missing, ladder, evidence, review } = dossier;
  const facts = [
    `The head is ${head?.slice(0, 12) ?? "not named"}.`,
    ...(pullRequest?.target ? [`The target is ${pullRequest.target}.`] : []),
    ...ladder.map(({ criterion, summary }) => `Criterion ${criterion}: ${summary}.`),
    ...disagreements,
    ...missing,
    ...(review?.observations.map(({ practice, summary }) => `${practice}: ${summary}`) ?? []),
    ...evidence.map(({ summary }) => summary),
  ];
  const lines = facts.map((fact) => clip(fact, factCharacters).replaceAll(/\s+/g, " ").trim());
  return [...new Set(lines)].slice(0, factsKept);
}

export function changesSince(seen: string[], now: Dossier): { gone: string[]; come: string[] } {
  const facts = factsOf(now);
  return {
    gone: seen.filter((fact) => !facts.includes(fact)),
    come: facts.filter((fact) => !seen.includes(fact)),
  };
}

function sentencesOf(line: string): string[] {
  return line.trim().split(/(?<=[.!?])\s+/);
}

/** What a judge typed into a draft: each sentence that the draft did not hold. */
export function ownWords(typed: string, draft: string): string {
  const drafted = new Set(draft.split("\n").flatMap(sentencesOf));
  const lines = typed.split("\n").flatMap((line) => {
    const sentences = sentencesOf(line);
    const own = sentences.filter((sentence) => sentence === "" || !drafted.has(sentence));
    if (own.length === sentences.length) return line;
    return own.length > 0 ? own.join(" ") : [];
  });
  return lines.join("\n").trim();
}
