import { reviewLimits } from "../../../platform/limits.ts";
import { counted } from "../../../platform/wording.ts";
import {
  type Admitted,
  type AdmittedProblem,
  type Coverage,
  type Outcome,
  severityRank,
} from "../observation.ts";
import type { PracticeResult } from "../review.ts";
import type { Unread, Withholding } from "../sources/capture.ts";
import { coverageOf } from "../sources/view.ts";
import { isWithholding, prose, type Upheld } from "./admit.ts";
import { isShortfall } from "./reasons.ts";

/** How a practice fared on one part of the work. Most work is a single part. */
export interface PartResult {
  /** The files that the part held, wholly or in part. */
  paths: string[];
  result: Upheld | Withholding;
  /** The files that the model read with its tools. */
  consulted?: string[];
}

export type Provenance = Pick<
  Admitted,
  "coverage" | "readFingerprints" | "settled" | "measuredBy" | "developer"
>;

export function withheld(practice: string, { reason, detail }: Withholding): PracticeResult {
  return {
    practice,
    status: "withheld",
    reason,
    detail: prose(detail),
    shortfall: isShortfall(reason),
  };
}

const strongestFirst: Outcome[] = ["not_met", "could_not_determine", "met", "does_not_apply"];

function byPlace({ citations: [a] }: AdmittedProblem, { citations: [b] }: AdmittedProblem): number {
  if (a?.path !== b?.path) return (a?.path ?? "") < (b?.path ?? "") ? -1 : 1;
  return (a?.startLine ?? 0) - (b?.startLine ?? 0);
}

/** Problems on equal lines are told apart by their order in the file. Repeats are dropped. */
function distinct(problems: AdmittedProblem[]): AdmittedProblem[] {
  const keyed = problems.map((problem) => {
    const [place] = problem.citations;
    return [JSON.stringify([place?.path, place?.startLine, problem.message]), problem] as const;
  });
  const counts = new Map<string, number>();
  return [...new Map(keyed).values()].sort(byPlace).map((problem) => {
    const count = (counts.get(problem.identity) ?? 0) + 1;
    counts.set(problem.identity, count);
    return count === 1 ? problem : { ...problem, identity: `${problem.identity}_${count}` };
  });
}

function lessFailedParts(coverage: Coverage, parts: PartResult[]): Coverage {
  const lost = new Map<string, string>();
  for (const { paths, result } of parts) {
    if (!isWithholding(result)) continue;
    for (const path of paths.length > 0 ? paths : ["(part of the work)"])
      lost.set(path, result.reason);
  }
  if (lost.size === 0) return coverage;

  const unread = [...[...lost].map(([path, reason]) => ({ path, reason })), ...coverage.unread];
  return {
    ...coverage,
    ...coverageOf(Math.max(0, coverage.filesRead - lost.size), unread),
    complete: false,
  };
}

function lessPassedOver(coverage: Coverage, passedOver: Unread[]): Coverage {
  if (passedOver.length === 0) return coverage;

  const filesRead = Math.max(0, coverage.filesRead - passedOver.length);
  return {
    ...coverageOf(filesRead, [...passedOver, ...coverage.unread]),
    complete: coverage.complete,
  };
}

function namesOf([first, ...others]: Unread[]): string {
  return others.length > 0 ? `${first?.path} and ${others.length} more` : `${first?.path}`;
}

/** Ends a practice from its parts. Problems stand whatever went unread; a clean answer does not. */
export function conclude(practice: string, parts: PartResult[], given: Provenance): PracticeResult {
  const results = parts.map(({ result }) => result);
  const upheld = results.filter((result): result is Upheld => !isWithholding(result));
  const [strongest] = upheld.toSorted(
    (a, b) => strongestFirst.indexOf(a.outcome) - strongestFirst.indexOf(b.outcome),
  );
  const failure = results.find(isWithholding);
  if (!strongest || (failure && strongest.outcome !== "not_met")) {
    return withheld(
      practice,
      failure ?? { reason: "answer_unreadable", detail: "Nothing was asked." },
    );
  }

  const all = distinct(upheld.flatMap(({ problems }) => problems)).sort(
    (a, b) => severityRank(a.severity) - severityRank(b.severity),
  );
  const { problemsPerObservation, problemsPerModelObservation } = reviewLimits;
  const most = given.measuredBy === "model" ? problemsPerModelObservation : problemsPerObservation;
  const problems = all.slice(0, most);
  const refuted = upheld.flatMap((part) => part.refuted ?? []);
  const cut = all.length > problems.length;
  const passedOver = upheld.flatMap(({ unread = [] }) => unread);
  const read = lessPassedOver(lessFailedParts(given.coverage, parts), passedOver);
  const refused = upheld.flatMap((part) => part.refused).length;
  // A problem that was cut from the list, or misquoted, must not be taken for one that is gone.
  const coverage = cut || refused > 0 ? { ...read, complete: false } : read;

  const clean = strongest.outcome === "met" || strongest.outcome === "does_not_apply";
  if (strongest.outcome === "does_not_apply" && passedOver.length > 0) {
    const detail = `Its script does not read the language of ${namesOf(passedOver)}.`;
    return withheld(practice, { reason: "no_language_read", detail });
  }

  const unproved = clean && !coverage.complete;
  const intended = upheld.flatMap((part) => part.intended);
  const summary = [
    unproved ? "Nothing was found in what could be read, but part went unread." : strongest.summary,
    passedOver.length > 0 && `This says nothing of ${prose(namesOf(passedOver))}.`,
    cut && `Only the worst ${counted(problems.length, "problem")} are listed.`,
    refused > 0 && `Left out as unproved: ${counted(refused, "problem")}.`,
    refuted.length > 0 && `Refuted, and so not said: ${counted(refuted.length, "claim")}.`,
    intended.length > 0 &&
      prose(
        `Marked as intended: ${counted(intended.length, "problem")}, at ${intended.join(", ")}.`,
      ),
  ];
  const questions = upheld.flatMap(({ openQuestions }) => openQuestions);
  if (unproved) questions.unshift(`Is the practice met in ${coverage.unread[0]?.path}?`);

  const admitted: Admitted = {
    ...given,
    ...(cut && { settled: undefined }),
    outcome: unproved ? "could_not_determine" : strongest.outcome,
    summary: summary.filter(Boolean).join(" "),
    problems,
    ...(refuted.length > 0 && { refuted: refuted.slice(0, most) }),
    examples: upheld
      .flatMap(({ examples }) => examples)
      .slice(0, reviewLimits.asidesPerObservation),
    openQuestions: [...new Set(questions)].slice(0, reviewLimits.asidesPerObservation),
    coverage,
  };
  return { practice, status: "staged", admitted };
}
