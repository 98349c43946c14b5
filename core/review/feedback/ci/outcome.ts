import { inertCode, inertText } from "../../../outbox/inert.ts";
import { counted } from "../../../platform/wording.ts";
import { type Proof, severityOf } from "../../../proof/findings/finding.ts";
import { proofMarkdown } from "../../../proof/findings/formats.ts";
import { isShortfall } from "../../examine/admission/reasons.ts";
import { type Severity, severityRank } from "../../examine/observation.ts";
import { afterReview, allExamined, listExemptions, listUnexamined } from "../unexamined.ts";
import { type SummaryFacts, summaryBody } from "../wording.ts";
import type { JobReview } from "./pieces.ts";

/** What a CI job has found out about one commit. */
export interface Outcome {
  head: string;
  /** Null if it could not run at all. */
  review: JobReview | null;
  /** Null if it was not asked for, or could not run at all. */
  proof: Proof | null;
  /** Why either could not run, in plain sentences. */
  faults: string[];
  failOn: Severity | "never";
}

/**
 * What could not run never reads as passed, whatever the severity to fail at. `disputed` are the
 * severities of the problems that are still there, with their notes closed by a dispute.
 */
export function verdictOf(
  { review, proof, faults, failOn }: Outcome,
  disputed: Severity[] = [],
): {
  exitCode: 0 | 1 | 2;
  sentence: string;
} {
  const fellShort = review?.practices.some(
    ({ status, reason }) => status === "withheld" && isShortfall(reason ?? ""),
  );
  if (fellShort || faults.length > 0 || proof?.faults.length) {
    return { exitCode: 2, sentence: "The job fails, since not everything could run." };
  }

  const fails = (severity: Severity): boolean =>
    failOn !== "never" && severityRank(severity) <= severityRank(failOn);
  const failing = [
    ...(review?.observations ?? []).flatMap(({ problems }) => problems.map((one) => one.severity)),
    ...(proof ? [...proof.findings, ...proof.omitted] : []).map(({ kind }) => severityOf(kind)),
  ].filter(fails);
  if (failing.length === 0) return { exitCode: 0, sentence: "The job passes." };

  const level = failOn === "trivial" ? "" : ` rated ${failOn} or worse`;
  const closed = disputed.filter(fails).length;
  const despite =
    closed > 0
      ? ` That includes ${closed} disputed: a dispute closes the note, but the job counts the finding until its line is mended or marked \`assay: intended\`.`
      : "";
  return {
    exitCode: 1,
    sentence: `The job fails on ${counted(failing.length, "finding")}${level}.${despite}`,
  };
}

/** The server's summary, and then the proof. */
export function outcomeMarkdown(
  outcome: Outcome,
  said: Omit<SummaryFacts, "unexamined" | "exemptions" | "partial">,
  disputed: Severity[] = [],
): string {
  const { head, review, proof, faults } = outcome;
  const gaps = review ? afterReview(allExamined, review, review.observations) : allExamined;
  const summary = summaryBody({
    ...said,
    unexamined: listUnexamined(gaps, (practice) => review?.facts.get(practice)?.title ?? practice),
    exemptions: listExemptions(gaps),
    partial: review === null,
  });

  // The verdict and the faults come first, since a comment that is too long loses its end.
  return [
    `Commit ${inertCode(head.slice(0, 7))}. ${verdictOf(outcome, disputed).sentence}`,
    ...(faults.length > 0
      ? ["**Could not run**", faults.map((fault) => `- ${inertText(fault)}`).join("\n")]
      : []),
    summary,
    ...(proof ? [proofMarkdown(proof)] : []),
  ].join("\n\n");
}
