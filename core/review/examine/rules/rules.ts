import type { Citation } from "../observation.ts";
import type { Withholding } from "../sources/capture.ts";
import type { RuleFile } from "../sources/sources.ts";
import type { View } from "../sources/view.ts";

/** The top of the repository is the empty folder. */
export function isWithin(folder: string, path: string): boolean {
  return folder === "" || `${path}/`.startsWith(`${folder}/`);
}

export function covers({ folders }: Pick<RuleFile, "folders">, path: string): boolean {
  return folders.some((folder) => isWithin(folder, path));
}

export const isRule = ({ source }: Pick<Citation, "source">): boolean => source === "rules";

/** A marker, a fence or a lone bullet is in every file of rules, and forbids nothing. */
const saysSomething = ({ quote }: Citation): boolean => (quote.match(/\p{L}/gu) ?? []).length >= 4;

/** Why a problem does not hold its place to one of the rules that its practice reads, or null. */
export function unfoundedRule(
  place: Citation,
  citations: Citation[],
  { sources }: View,
): Withholding | null {
  const files = sources.rules?.files ?? [];
  if (files.length === 0) return null;

  const cited = citations.filter(isRule);
  if (!cited.some(saysSomething) || isRule(place)) {
    const detail =
      'A problem must quote the work, and then the rule that it breaks, with "source":"rules".';
    return { reason: "rule_not_quoted", detail };
  }

  // Words that are in no file, such as a description, fall under the rules of the top folder.
  const path = place.source === "diff" ? place.path : "";
  const foreign = cited.find(
    (rule) => !files.some((file) => file.path === rule.path && covers(file, path)),
  );
  if (!foreign) return null;
  const detail = `The rules in ${JSON.stringify(foreign.path)} do not cover ${JSON.stringify(place.path)}.`;
  return { reason: "rule_out_of_reach", detail };
}
