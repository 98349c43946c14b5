import { appendFileSync } from "node:fs";
import type { Annotation } from "../../../adapters/forges/ci.ts";
import { fitMarkdown } from "../../../core/outbox/marker.ts";
import { findingTitles, severityOf } from "../../../core/proof/findings/finding.ts";
import { type Severity, severityRank } from "../../../core/review/examine/observation.ts";
import { isInFile } from "../../../core/review/examine/problem.ts";
import type { Outcome } from "../../../core/review/feedback/ci/outcome.ts";
import { printable } from "../../platform/terminal.ts";
import type { Job } from "./job.ts";

/** A step's summary takes 1 MiB, and a character up to three bytes. */
const summaryCharacters = 300_000;
const levels = { critical: "error", major: "error", minor: "warning", trivial: "notice" } as const;

/** Outside text, so that neither a terminal nor the job's runner obeys it. */
export function forLog(job: Job | null, text: string): string {
  return job?.system.forLog?.(printable(text)) ?? printable(text);
}

function annotationsOf({ review, proof }: Outcome): Annotation[] {
  const problems = (review?.observations ?? []).flatMap(({ practice, problems }) =>
    problems.map(({ severity, message, citations: [first] }) => {
      const inFile = first && isInFile(first);
      const onHead = inFile && first.side !== "old" && first.startLine > 0;
      const title = review?.facts.get(practice)?.title ?? practice;
      return { severity, title, message, place: onHead ? first : undefined };
    }),
  );
  const findings = (proof?.findings ?? []).map(({ kind, path, line, endLine = line, message }) => ({
    severity: severityOf(kind),
    title: findingTitles[kind],
    message,
    place: { path, startLine: line, endLine },
  }));

  // A job shows only its first few.
  const rank = ({ severity }: { severity: Severity }): number => severityRank(severity);
  return [...problems, ...findings]
    .sort((a, b) => rank(a) - rank(b))
    .map(({ severity, ...rest }) => ({ ...rest, level: levels[severity] }));
}

export function writeJobSummary({ summaryFile }: Job, markdown: string): void {
  if (summaryFile) appendFileSync(summaryFile, `${fitMarkdown(markdown, summaryCharacters)}\n`);
}

/** What stands in for line notes when nothing was posted. */
export function printAnnotations({ system }: Job, outcome: Outcome): void {
  if (!system.annotate) return;
  for (const one of annotationsOf(outcome)) console.log(printable(system.annotate(one)));
}
