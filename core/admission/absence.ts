import type { SearchResult } from "../checkouts/checkout.ts";
import type { Withholding } from "../sources/capture.ts";
import type { ProposedProblem } from "./candidate.ts";

/** Words that speak for the whole repository, which a model may use without declaring the claim. */
const sweepingClaim =
  /\b(?:(?:nowhere|anywhere)(?: else)? in (?:the|this) (?:repo(?:sitory)?|code ?base|project)|(?:repo(?:sitory)?|code ?base) (?:has no|contains no|lacks)|(?:does not|doesn't) exist in (?:the|this) (?:repo(?:sitory)?|code ?base))\b/i;

/**
 * Why a claim that the repository lacks something is not proved, or null. Searching for a part of
 * the name is enough, since whatever holds the name holds the part.
 */
export function unprovedAbsence(
  { absence, message }: ProposedProblem,
  searches: SearchResult[],
  byModel: boolean,
): Withholding | null {
  if (!absence && !(byModel && sweepingClaim.test(message))) return null;

  const thing = absence?.of.toLowerCase() ?? "";
  const naming = searches.filter(({ query }) => thing.includes(query.text.toLowerCase()));
  const whole = naming.filter(({ query, unsearched }) => !query.glob && unsearched === 0);
  if (whole.length === 0) {
    const detail =
      "A problem says that the repository lacks something, and no search of the whole checkout names it.";
    return { reason: "absence_not_searched", detail };
  }

  const fewest = Math.min(...whole.map(({ total }) => total));
  if (fewest === 0 || absence?.hitsAre?.trim()) return null;
  const detail = `The search for what a problem calls absent had ${fewest} hits, and it does not say what they are.`;
  return { reason: "absence_hits_unexplained", detail };
}
