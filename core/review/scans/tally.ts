import { isShortfall } from "../examine/admission/reasons.ts";
import type { PracticeEntry, ReviewStatus } from "../examine/review.ts";
import type { ScanFile, Tally } from "./scan.ts";

export interface ScanStop {
  reason: string;
  detail: string;
}

export function emptyTally(practices: string[]): Tally {
  const zero = () => ({ outcomes: {}, withheld: {}, reused: 0, problems: 0 });
  return {
    files: {},
    exclusions: {},
    practices: Object.fromEntries(practices.map((name) => [name, zero()])),
  };
}

function add(counts: Record<string, number>, name: string, count = 1): void {
  counts[name] = (counts[name] ?? 0) + count;
  if (counts[name] === 0) delete counts[name];
}

export function countListed(tally: Tally, files: ScanFile[]): void {
  for (const { state, reason } of files) {
    add(tally.files, state);
    if (reason) add(tally.exclusions, reason);
  }
}

export function countEnded(tally: Tally, files: ScanFile[]): void {
  for (const { state, entries } of files) {
    add(tally.files, "queued", -1);
    add(tally.files, state);
    for (const { practice, status, reason, outcome, problems = 0 } of entries) {
      const counts = tally.practices[practice];
      if (!counts) continue;
      if (reason) add(counts.withheld, reason);
      if (outcome) add(counts.outcomes, outcome);
      counts.reused += status === "reused" ? 1 : 0;
      counts.problems += problems;
    }
  }
}

/** Files that a stopped scan never reached are withheld. */
export function countUnreached(tally: Tally): void {
  add(tally.files, "withheld", tally.files.queued ?? 0);
  delete tally.files.queued;
}

const answered = ({ outcomes }: Tally["practices"][string]): boolean =>
  Object.keys(outcomes).length > 0;

/** A halt that came after the last call that was needed stopped nothing. */
export function ifItWithheld(tally: Tally, halt: ScanStop | null): ScanStop | null {
  const felt = halt && Object.values(tally.practices).some(({ withheld }) => withheld[halt.reason]);
  return felt ? halt : null;
}

export function scanStatus(tally: Tally, stop: ScanStop | null): ReviewStatus {
  if (stop?.reason === "cancelled") return "cancelled";

  const practices = Object.values(tally.practices);
  if (stop) return practices.some(answered) || !isShortfall(stop.reason) ? "partial" : "failed";
  const short = practices.some(({ withheld }) => Object.keys(withheld).some(isShortfall));
  return short ? "partial" : "complete";
}

/** A practice that nothing measured ends withheld, and never done. */
export function endedEntry(
  entry: PracticeEntry,
  tally: Tally,
  stop: ScanStop | null,
): PracticeEntry {
  const counts = tally.practices[entry.practice];
  if (counts && answered(counts)) return { ...entry, status: "done" };

  const reason = Object.keys(counts?.withheld ?? {})[0] ?? stop?.reason ?? "no_file_applies";
  return { ...entry, status: "withheld", reason };
}
