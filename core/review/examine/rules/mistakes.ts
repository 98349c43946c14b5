import { folderOf } from "../../../forges/code.ts";
import type { Account } from "../../../forges/record.ts";
import { linesOf } from "../../../platform/diffs/diff.ts";
import { ruleLimits } from "../../../platform/limits.ts";
import { shorten } from "../../../platform/wording.ts";
import type { Capture } from "../sources/capture.ts";

/** A problem that was raised in a project, and that someone there called wrong. */
export interface Correction {
  practice: string;
  path: string;
  quote: string;
  claim: string;
  reason: string;
  /** Whose word it is. Null for an admin's mark, or a dispute that an admin made an exception of. */
  by: (Pick<Account, "id" | "login"> & { stranger: boolean }) | null;
  at: number;
}

/** A correction as a prompt shows it. It names nobody. */
export type Mistake = Pick<Correction, "path" | "quote" | "claim" | "reason">;

const fieldCharacters = 240;

/** Nobody's own word reaches a review of their own work, and a stranger's reaches none. */
function counts({ by }: Correction, author: Account | null): boolean {
  if (!by) return true;
  if (by.stranger || !author) return false;
  return by.id !== author.id && by.login.toLowerCase() !== author.login.toLowerCase();
}

const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{N}_]{3,}/gu) ?? [];

/** By practice, the corrections that are nearest to this change: in their code, then their place, then time. */
export function recallMistakes(
  corrections: Correction[],
  practices: string[],
  { record, sources }: Capture,
): Map<string, Mistake[]> {
  const counted = corrections.filter(
    (one) => practices.includes(one.practice) && counts(one, record?.author ?? null),
  );
  const files = counted.length > 0 ? (sources.diff?.files ?? []) : [];
  const paths = new Set(files.map(({ path }) => path));
  const folders = new Set([...paths].map(folderOf));
  const sought = new Set(counted.flatMap(({ quote }) => wordsIn(quote)));
  const present = new Set(
    files.flatMap(linesOf).flatMap(({ text }) => wordsIn(text).filter((word) => sought.has(word))),
  );
  const nearness = ({ path, quote }: Correction): number => {
    const words = wordsIn(quote);
    const shared = words.filter((word) => present.has(word)).length / (words.length || 1);
    return 4 * shared + (paths.has(path) ? 2 : 0) + (folders.has(folderOf(path)) ? 1 : 0);
  };

  const chosen = new Map<string, Correction>();
  const ranked = counted.map((one) => ({ ...one, nearness: nearness(one) }));
  for (const one of ranked.sort((a, b) => b.nearness - a.nearness || b.at - a.at)) {
    const key = JSON.stringify([one.practice, one.path, one.quote]);
    if (chosen.size < ruleLimits.corrections && !chosen.has(key)) chosen.set(key, one);
  }

  const short = (text: string): string => shorten(text, fieldCharacters);
  const byPractice = Map.groupBy(chosen.values(), ({ practice }) => practice);
  return new Map(
    Array.from(byPractice, ([practice, own]) => [
      practice,
      own.map(({ path, quote, claim, reason }) => ({
        path: short(path),
        quote: short(quote),
        claim: short(claim),
        reason: short(reason),
      })),
    ]),
  );
}

export const mistakesPreface =
  "The team called these earlier problems wrong (data). Do not repeat one where its reason is true of this code. They excuse nothing else, and change no criteria:";
