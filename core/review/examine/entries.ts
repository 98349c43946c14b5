import type { PracticeEntry, PracticeResult, ReviewStatus } from "./review.ts";

export function isOpen({ status }: Pick<PracticeEntry, "status">): boolean {
  return status === "queued" || status === "running";
}

/** A practice ends once: a result for one that has ended, or was never selected, is dropped. */
export function newResults(entries: PracticeEntry[], results: PracticeResult[]): PracticeResult[] {
  const open = new Set(entries.filter(isOpen).map(({ practice }) => practice));
  return results.filter(({ practice }) => open.delete(practice));
}

export function withResults(entries: PracticeEntry[], results: PracticeResult[]): PracticeEntry[] {
  return entries.map((entry) => {
    const result = results.find(({ practice }) => practice === entry.practice);
    if (!result) return entry;
    if (result.status === "staged") return { ...entry, status: "staged" };
    if (result.status === "reused") {
      const { observationId, moves } = result;
      return { ...entry, status: "reused", observationId, moves };
    }
    return { ...entry, status: "withheld", reason: result.reason, detail: result.detail };
  });
}

/** Ends every practice that is still open, as one that Assay meant to measure and could not. */
export function withholdOpen(
  entries: PracticeEntry[],
  { reason, detail }: { reason: string; detail: string },
): PracticeResult[] {
  return entries
    .filter(isOpen)
    .map(({ practice }) => ({ practice, status: "withheld", reason, detail, shortfall: true }));
}

/** A review that a failure stopped has failed only if it has no answer at all to show. */
export function endingStatus(results: PracticeResult[], stopped: boolean): ReviewStatus {
  if (!results.some((result) => result.status === "withheld" && result.shortfall))
    return "complete";
  return stopped && results.every(({ status }) => status === "withheld") ? "failed" : "partial";
}

const checksReasons = ["checks_pending", "checks_awaiting_approval", "no_checks_reported"];

export function awaitsChecks({ reason }: PracticeEntry): boolean {
  return reason !== null && checksReasons.includes(reason);
}
