import type { ChangedFile, Probe, Trial } from "../reports/probe.ts";
import type { Report } from "../reports/read.ts";
import {
  type CoverageReport,
  type FileCoverage,
  hasFailed,
  type MutationReport,
  ranAndFailed,
  type TestCase,
} from "../reports/report.ts";
import { changedCodeFinder } from "./files.ts";
import { matchCheck, nearestTests } from "./matching.ts";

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
export interface Setting {
  changed: ChangedFile[];
  /** A report of the base commit, from before the code existed. */
  atBase?: boolean;
  /** The check that the sender says this coverage or these mutants were recorded for. */
  recordedFor?: string | null;
}

function sightTests(check: string, all: TestCase[], places: number[]): Sighting {
  if (places.length === 0) return { near: nearestTests(check, all) };
  return { tests: places.flatMap((place) => all[place] ?? []) };
}

function sightBase(tests: TestCase[]): Sighting {
  if (tests.length === 0) return {};

  const broken = tests.filter((test) => hasFailed(test) && !ranAndFailed(test));
  const failed = tests.filter(hasFailed).length - broken.length;
  const passed = tests.filter(({ status }) => status === "passed").length;
  return { before: { failed, passed, broke: broken.length, note: broken[0]?.message ?? null } };
}

function countLines(files: FileCoverage[], changed: ChangedFile[]): Sighting["lines"] {
  const find = changedCodeFinder(changed);
  const hit = new Set<string>();
  const all = new Set<string>();

  for (const file of files) {
    const found = find(file.path);
    if (!found) continue;
    const wanted = new Set(found.lines);
    for (const line of file.hit) if (wanted.has(line)) hit.add(`${found.path}:${line}`);
    for (const line of file.missed) if (wanted.has(line)) all.add(`${found.path}:${line}`);
  }
  return { hit: hit.size, missed: [...all].filter((line) => !hit.has(line)).length };
}

function sightCoverage(check: string, { files }: CoverageReport, setting: Setting): Sighting {
  const names = files.map(({ test }) => ({ name: test ?? "" }));
  const named = matchCheck(check, names).flatMap((place) => files[place] ?? []);
  const tied = setting.recordedFor === check ? files : named.filter(({ test }) => test);
  return { lines: tied.length > 0 ? countLines(tied, setting.changed) : "untied" };
}

function sightMutants(check: string, report: MutationReport, setting: Setting): Sighting {
  const find = changedCodeFinder(setting.changed);
  const ours = new Set(matchCheck(check, report.knownTests));
  const alone = setting.recordedFor === check;
  const tally: Tally = { failed: 0, passed: 0, broke: 0, note: null };

  for (const { path, startLine, endLine, status, killedBy, missedBy } of report.mutants) {
    const changed = find(path)?.lines.some((line) => line >= startLine && line <= endLine);
    if (!changed || status === "void") continue;
    if (status === "killed" && (alone || killedBy.some((test) => ours.has(test))))
      tally.failed += 1;
    else if (alone || missedBy.some((test) => ours.has(test))) tally.passed += 1;
  }
  return { mutants: tally.failed + tally.passed > 0 ? tally : "untied" };
}

function tallyOf({ failed, passed, broke, note }: Trial, ours: Set<number>): Tally {
  const count = (places: number[]): number => places.filter((place) => ours.has(place)).length;
  return { failed: count(failed), passed: count(passed), broke: count(broke), note };
}

function sightProbe(check: string, probe: Probe, { changed }: Setting): Sighting {
  const places = matchCheck(check, probe.tests);
  const sighting = sightTests(check, probe.tests, places);
  if (places.length === 0) return sighting;

  // A test that fails at the head as well shows nothing by failing elsewhere.
  const ours = new Set(places.filter((place) => probe.tests[place]?.status === "passed"));
  const mutants: Tally = { failed: 0, passed: 0, broke: 0, note: null };
  for (const { path, line, change, outcome } of probe.mutants) {
    const { failed, broke, passed } = tallyOf(outcome, ours);
    if (failed > 0) mutants.failed += 1;
    else if (broke > 0) mutants.broke += 1;
    else if (passed > 0) {
      mutants.passed += 1;
      mutants.note ??= `${path}:${line}, ${change}`;
    }
  }

  const alone = probe.coverage.filter(
    ({ tests }) => tests.length > 0 && tests.every((place) => ours.has(place)),
  );
  const files = alone.flatMap((run) => run.files);
  const untied = probe.coverage.length > 0 ? "untied" : undefined;
  return {
    ...sighting,
    before: probe.before ? tallyOf(probe.before, ours) : undefined,
    lines: alone.length > 0 ? countLines(files, changed) : untied,
    mutants,
    unfinished: probe.unfinished,
  };
}

export function sight(check: string, report: Report, setting: Setting): Sighting {
  if (setting.atBase) {
    const tests = "tests" in report ? report.tests : [];
    return sightBase(matchCheck(check, tests).flatMap((place) => tests[place] ?? []));
  }
  if (report.kind === "assay_probe") return sightProbe(check, report, setting);
  if ("tests" in report) return sightTests(check, report.tests, matchCheck(check, report.tests));
  if ("mutants" in report) return sightMutants(check, report, setting);
  return sightCoverage(check, report, setting);
}
