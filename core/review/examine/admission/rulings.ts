import type { Citation, RefutedClaim } from "../observation.ts";
import type { Withholding } from "../sources/capture.ts";
import type { Refused, Upheld } from "./admit.ts";

/** What came of the attempt to refute one claim. */
export type Ruling =
  | { verdict: "holds" }
  | { verdict: "refuted"; reason: string; evidence: Citation[] }
  | { verdict: "unsettled"; failure: Withholding };

/**
 * A candidate after refutation, given a ruling for each of its problems. A claim that was not
 * settled is neither said nor taken for gone: it counts as a problem that was refused.
 */
export function withRulings(found: Upheld, rulings: Ruling[]): Upheld | Withholding {
  const problems = found.problems.filter((_, index) => rulings[index]?.verdict === "holds");
  if (problems.length === found.problems.length) return found;

  const refuted: RefutedClaim[] = [];
  const refused: Refused[] = [...found.refused];
  for (const [index, { message, citations }] of found.problems.entries()) {
    const ruling = rulings[index];
    if (ruling?.verdict === "unsettled") refused.push(ruling.failure);
    if (ruling?.verdict !== "refuted") continue;
    refuted.push({ message, citations, reason: ruling.reason, evidence: ruling.evidence });
  }

  const last = refused.at(-1);
  if (last && problems.length + refuted.length === 0) {
    return { reason: last.reason, detail: last.detail };
  }
  const withoutProblems = last ? "could_not_determine" : "met";
  return {
    ...found,
    outcome: problems.length > 0 ? "not_met" : withoutProblems,
    // It may speak of a claim that fell.
    summary: "",
    problems,
    refused,
    refuted,
  };
}
