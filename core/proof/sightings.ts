import { atOnce, type Steps } from "../platform/steps.ts";
import { cite } from "../platform/wording.ts";
import { alteredTestFiles, placingIn, roleOf } from "./files.ts";
import { matchingChecks } from "./matching.ts";
import { nearestToEach } from "./nearest.ts";
import { placeReported } from "./reported-paths.ts";
import type { ChangedFile, Probe, Trial } from "./reports/probe.ts";
import type { Report } from "./reports/read.ts";
import {
  type CoverageReport,
  type FileCoverage,
  hasFailed,
  type Mutant,
  type MutationReport,
  ranAndFailed,
  type TestCase,
} from "./reports/report.ts";

/** How a check fared against other code than the head's. */
export interface Tally {
  failed: number;
  passed: number;
  broke: number;
  note: string | null;
}

/** What one report shows of one check. It is small, so reports can be read one at a time. */
export interface Sighting {
  /** The tests that the check names, at the head. */
  tests?: TestCase[];
  /** When it names none: the closest names. */
  near?: string[];
  /** Tests, on the base's code. */
  before?: Tally;
  /** Changed lines, under this check alone. */
  lines?: { hit: number; missed: number } | "untied";
  /** Breakages of the changed lines. `failed` counts those that the check noticed. */
  mutants?: Tally | "untied";
  /** What the reporter left undone. */
  unfinished?: string[];
}

/** Where a report stands in relation to the attempt. */
interface Setting {
  changed: ChangedFile[];
  /** A report of the base commit, from before the code existed. */
  atBase?: boolean;
  /** The check that the sender says this coverage or these mutants were recorded for. */
  recordedFor?: string | null;
}

function at<Entry>(all: Entry[], places: number[]): Entry[] {
  return places.map((place) => all[place]).filter((entry) => entry !== undefined);
}

function sightTests(checks: string[], all: TestCase[], matches: number[][]): Sighting[] {
  const unmatched = checks.filter((_, index) => !matches[index]?.length);
  const nearest = nearestToEach(unmatched, all).values();
  return matches.map((places) =>
    places.length > 0 ? { tests: at(all, places) } : { near: nearest.next().value },
  );
}

function sightBase(tests: TestCase[]): Sighting {
  if (tests.length === 0) return {};

  const broken = tests.filter((test) => hasFailed(test) && !ranAndFailed(test));
  const failed = tests.filter(hasFailed).length - broken.length;
  const passed = tests.filter(({ status }) => status === "passed").length;
  return { before: { failed, passed, broke: broken.length, note: broken[0]?.message ?? null } };
}

/** Finds the changed lines of the code behind a path in a report. */
type LineFinder = (reported: string) => { path: string; lines: Set<number> } | undefined;

function lineFinder(
  changed: ChangedFile[],
  reported: { path: string }[],
  sources?: string[],
): LineFinder {
  const code = changed.filter(({ path }) => roleOf(path) === "code");
  const byPath = new Map(code.map(({ path, lines }) => [path, { path, lines: new Set(lines) }]));
  const written = reported.map(({ path }) => path);
  const places = placeReported(written, [...byPath.keys()], sources);
  return (path) => byPath.get(places.get(path) ?? "");
}

function countLines(files: FileCoverage[], find: LineFinder): Sighting["lines"] {
  const hit = new Set<string>();
  const all = new Set<string>();

  for (const file of files) {
    const found = find(file.path);
    if (!found) continue;
    for (const line of file.hit) if (found.lines.has(line)) hit.add(`${found.path}:${line}`);
    for (const line of file.missed) if (found.lines.has(line)) all.add(`${found.path}:${line}`);
  }
  return { hit: hit.size, missed: all.difference(hit).size };
}

function* sightCoverage(
  checks: string[],
  { files, sources }: CoverageReport,
  setting: Setting,
): Steps<Sighting[]> {
  const find = lineFinder(setting.changed, files, sources);
  const named = files.filter(({ test }) => test);
  const names = named.map(({ test }) => ({ name: test ?? "" }));

  const matches = yield* matchingChecks(checks, names);
  return matches.map((places, index) => {
    const tied = setting.recordedFor === checks[index] ? files : at(named, places);
    return { lines: tied.length > 0 ? countLines(tied, find) : "untied" };
  });
}

function spansAny({ startLine, endLine }: Mutant, lines: Set<number>): boolean {
  if (endLine - startLine >= lines.size) {
    return lines.values().some((line) => line >= startLine && line <= endLine);
  }
  for (let line = startLine; line <= endLine; line += 1) if (lines.has(line)) return true;
  return false;
}

function* sightMutants(
  checks: string[],
  report: MutationReport,
  setting: Setting,
): Steps<Sighting[]> {
  const find = lineFinder(setting.changed, report.mutants);
  const tallies = checks.map((): Tally => ({ failed: 0, passed: 0, broke: 0, note: null }));
  const alone = tallies.filter((_, index) => setting.recordedFor === checks[index]);
  const ofTest: Tally[][] = report.knownTests.map(() => []);
  const matches = yield* matchingChecks(checks, report.knownTests);
  for (const [index, places] of matches.entries()) {
    for (const place of places) ofTest[place]?.push(...at(tallies, [index]));
  }
  const talliesOf = (places: number[]): Set<Tally> =>
    new Set([alone, ...at(ofTest, places)].flat());

  for (const mutant of report.mutants) {
    const changed = find(mutant.path);
    if (!changed || mutant.status === "void" || !spansAny(mutant, changed.lines)) continue;
    const killers = mutant.status === "killed" ? talliesOf(mutant.killedBy) : new Set<Tally>();
    for (const tally of killers) tally.failed += 1;
    for (const tally of talliesOf(mutant.missedBy).difference(killers)) tally.passed += 1;
  }
  return tallies.map((tally) => ({ mutants: tally.failed + tally.passed > 0 ? tally : "untied" }));
}

/** A trial as sets, so that a check's part in it costs no more than the smaller of the two. */
interface Outcome extends Record<"failed" | "passed" | "broke", Set<number>> {
  note: string | null;
}

function outcomeOf({ failed, passed, broke, note }: Trial): Outcome {
  return { failed: new Set(failed), passed: new Set(passed), broke: new Set(broke), note };
}

function tallyOf({ failed, passed, broke, note }: Outcome, ours: Set<number>): Tally {
  const count = (places: Set<number>): number => places.intersection(ours).size;
  return { failed: count(failed), passed: count(passed), broke: count(broke), note };
}

function tallyBreakages(breakages: { said: string; outcome: Outcome }[], ours: Set<number>): Tally {
  const tally: Tally = { failed: 0, passed: 0, broke: 0, note: null };
  for (const { said, outcome } of breakages) {
    if (!outcome.failed.isDisjointFrom(ours)) tally.failed += 1;
    else if (!outcome.broke.isDisjointFrom(ours)) tally.broke += 1;
    else if (!outcome.passed.isDisjointFrom(ours)) {
      tally.passed += 1;
      tally.note ??= said;
    }
  }
  return tally;
}

function* sightProbe(checks: string[], probe: Probe, { changed }: Setting): Steps<Sighting[]> {
  const matches = yield* matchingChecks(checks, probe.tests);
  const find = lineFinder(
    changed,
    probe.coverage.flatMap(({ files }) => files),
  );
  const onBase = probe.before && outcomeOf(probe.before);
  const breakages = probe.mutants.map(({ path, line, change, outcome }) => ({
    said: `${cite({ path, startLine: line })}, ${change}`,
    outcome: outcomeOf(outcome),
  }));

  return sightTests(checks, probe.tests, matches).map((sighting, index) => {
    if (!sighting.tests) return sighting;

    // A test that fails at the head as well shows nothing by failing elsewhere.
    const ours = new Set(
      matches[index]?.filter((place) => probe.tests[place]?.status === "passed"),
    );
    const before = onBase ? tallyOf(onBase, ours) : undefined;
    // Where breakages are the only proof, a test that passes on the base must not supply it.
    const restsOnBreakages = onBase && before?.failed === 0 && before.broke > 0;
    const telling = restsOnBreakages ? ours.difference(onBase.passed) : ours;

    const alone = probe.coverage.filter(
      ({ tests }) => tests.length > 0 && tests.every((place) => ours.has(place)),
    );
    const files = alone.flatMap((run) => run.files);
    const untied = probe.coverage.length > 0 ? "untied" : undefined;
    return {
      ...sighting,
      before,
      lines: alone.length > 0 ? countLines(files, find) : untied,
      mutants: tallyBreakages(breakages, telling),
      unfinished: probe.unfinished,
    };
  });
}

/** What a report shows of each of these checks. It is read once for them all. */
export function* sighting(checks: string[], report: Report, setting: Setting): Steps<Sighting[]> {
  if (setting.atBase) {
    const tests = "tests" in report ? report.tests : [];
    // The failure of a test that the attempt has since rewritten is the failure of another test.
    const rewritten = new Set((yield* placingIn(alteredTestFiles(setting.changed), tests)).flat());
    const telling = (place: number): boolean =>
      !rewritten.has(place) || tests[place]?.status === "passed";
    const sightings: Sighting[] = [];
    for (const places of yield* matchingChecks(checks, tests)) {
      sightings.push(sightBase(at(tests, places.filter(telling))));
      if (places.length > 0) yield;
    }
    return sightings;
  }
  if (report.kind === "assay_probe") return yield* sightProbe(checks, report, setting);
  if ("tests" in report)
    return sightTests(checks, report.tests, yield* matchingChecks(checks, report.tests));
  if ("mutants" in report) return yield* sightMutants(checks, report, setting);
  return yield* sightCoverage(checks, report, setting);
}

export function sight(checks: string[], report: Report, setting: Setting): Sighting[] {
  return atOnce(sighting(checks, report, setting));
}
