import { canonicalJson } from "../../platform/digest.ts";
import { carryIdentities, type EarlierProblems } from "./identities.ts";
import type { Admitted, AdmittedProblem, Problem } from "./observation.ts";
import type { ListedPractice } from "./review.ts";

/** The last observation of the same practice, under the same review digest, on the same item. */
export interface Comparable {
  problems: Problem[];
  readFingerprints: Record<string, string>;
}

function substance({ severity, citations }: AdmittedProblem): string {
  return canonicalJson([severity, citations.map(({ quote }) => quote)]);
}

/** Whether its silence about a problem says anything. */
export function isConclusive({
  coverage,
  outcome,
}: Pick<Admitted, "coverage" | "outcome">): boolean {
  return coverage.complete && outcome !== "could_not_determine";
}

/** A problem that is no longer named is absent only if the work changed and all of it was read. */
export function traceLineage(
  now: Admitted,
  before: Comparable | undefined,
  known: EarlierProblems = { standing: before?.problems ?? [], gone: [] },
): { problems: Problem[]; absentProblems: Problem[] } {
  const earlier = new Map(before?.problems.map((problem) => [problem.identity, problem]));
  const problems = carryIdentities(now.problems, known).map((problem): Problem => {
    const twin = earlier.get(problem.identity);
    earlier.delete(problem.identity);
    if (!twin) return { ...problem, lineage: "new" };
    return {
      ...problem,
      lineage: substance(twin) === substance(problem) ? "unchanged" : "updated",
    };
  });

  const changed = canonicalJson(now.readFingerprints) !== canonicalJson(before?.readFingerprints);
  const proved = changed && isConclusive(now);
  const gone = proved ? [...earlier.values()] : [];
  return { problems, absentProblems: gone.map((problem) => ({ ...problem, lineage: "absent" })) };
}

/** A reused observation's problems, as the review with these entries finds them. */
export function problemsAsReused(
  { practice, problems }: { practice: string; problems: Problem[] },
  entries: ListedPractice[],
): Problem[] {
  const moves = entries.find((entry) => entry.practice === practice)?.moves;
  return problems.map((problem) => ({
    ...problem,
    lineage: "unchanged",
    citations: moves?.[problem.identity] ?? problem.citations,
  }));
}
