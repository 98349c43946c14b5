import type { Reading } from "../ladder.ts";
import type { WrittenTest } from "./written.ts";

/** Worst first. */
export const findingTitles = {
  failing_test: "A test fails",
  lost_test: "A test no longer runs",
  changed_expectation: "A test was rewritten to pass",
  idle_test: "A new test proves nothing",
  untested_line: "No test runs a changed line",
  unnoticed_break: "No test notices a break",
} as const;
export type FindingKind = keyof typeof findingTitles;

export function severityOf(kind: FindingKind): "major" | "minor" {
  const worst: FindingKind[] = ["failing_test", "lost_test", "changed_expectation"];
  return worst.includes(kind) ? "major" : "minor";
}

export interface Finding {
  kind: FindingKind;
  path: string;
  /** Of a test that the change removes: its line at the base. */
  line: number;
  endLine?: number;
  message: string;
  test?: string;
  /** The first of the lines that no test runs. */
  code?: string;
  /** The break, as the line reads before and after it. */
  diff?: { before: string; after: string };
  /** How to see it again: what to do first, if anything, and then a command for the repository's root. */
  again: { first?: string; command: string };
  /** With `--reproduce`, a new test that passes on the code and fails on the break. */
  noticedBy?: WrittenTest;
}

export interface Tally {
  testsPassed: number;
  /** Those of them that passed in an earlier run, and that no edit since can have touched. */
  testsRemembered?: number;
  /** Changed lines that a test runs. */
  linesRun: number;
  breaksNoticed: number;
  /** Results of breaks that were taken from an earlier run. */
  remembered: number;
}

/** How a test that was asked for by name would read at a door. */
export interface CheckResult {
  check: string;
  reading: Reading;
  detail: string;
}

/** What the tests show about a change. */
export interface Proof {
  /** Such as `1a2b3c4..5d6e7f8`, or `the work since main`. */
  change: string;
  base: string;
  /** Null when uncommitted work is included. */
  head: string | null;
  packages: { folder: string; tool: string }[];
  findings: Finding[];
  /** Findings past the few that one file is given. */
  omitted: Finding[];
  flaky: { path: string; line: number; test: string }[];
  proved: Tally & { newTests: { path: string; test: string; how: string }[] };
  /** Only if checks were named. */
  checks?: CheckResult[] | undefined;
  untried: { path: string; reason: string }[];
  /** Why some tests could not run, each with the command to try. */
  faults: string[];
}

const shownPerFile = 5;
const kinds = Object.keys(findingTitles);

/** Worst first, one break or untested stretch a line, and a few of each kind a file. */
export function chooseFindings(all: Finding[]): Pick<Proof, "findings" | "omitted"> {
  const ranked = all.toSorted(
    (a, b) =>
      kinds.indexOf(a.kind) - kinds.indexOf(b.kind) ||
      a.path.localeCompare(b.path, "en") ||
      a.line - b.line,
  );
  const findings: Finding[] = [];
  const omitted: Finding[] = [];
  const places = new Set<string>();
  const counts = new Map<string, number>();

  for (const finding of ranked) {
    const { kind, path, line, test } = finding;
    const place = JSON.stringify(test ? [path, line, kind, test] : [path, line]);
    if (places.has(place)) continue;
    places.add(place);

    const count = (counts.get(kind + path) ?? 0) + 1;
    counts.set(kind + path, count);
    (count > shownPerFile ? omitted : findings).push(finding);
  }
  return { findings, omitted };
}

export function unprovedChecks({ checks = [] }: Pick<Proof, "checks">): CheckResult[] {
  return checks.filter(({ reading }) => reading !== "passed_proven");
}

/** Tests that could not run never read as proved, whatever else was found. */
export function exitCodeOf({ findings, faults, checks }: Proof): 0 | 1 | 2 {
  if (faults.length > 0) return 2;
  return findings.length + unprovedChecks({ checks }).length > 0 ? 1 : 0;
}
