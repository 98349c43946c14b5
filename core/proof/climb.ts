import type { ForgeCheck } from "../forges/checks.ts";
import { alteredTestFiles, filesHolding, roleOf, touchedPaths } from "./files.ts";
import { type CriterionLadder, readFromRungs, rungName } from "./ladder.ts";
import { labelOf } from "./matching.ts";
import { nearestTests } from "./nearest.ts";
import type { ChangedFile } from "./reports/probe.ts";
import { hasFailed, type TestCase } from "./reports/report.ts";
import { someOf } from "./reports/summary.ts";
import {
  type Answer,
  type Cited,
  failedBefore,
  forgeCheckPassed,
  notices,
  notKnown,
  testsPassed,
  touches,
} from "./rungs.ts";

const matchesShown = 10;

export interface Criterion extends Pick<CriterionLadder, "text" | "check"> {
  /** The agent chose the check, since the frozen words name none. */
  offered?: true;
}

interface Footing {
  sightings: Cited[];
  /** The forge's own checks at the head. A criterion may name one of these in place of a test. */
  checks: (ForgeCheck & { evidence: string })[];
  changed: ChangedFile[];
}

/** The changed files that bear on how tests run, whatever the criterion. */
interface TestEdits {
  changedTests: string[];
  harness: string[];
}

export function testEditsIn(changed: ChangedFile[]): TestEdits {
  const harness = touchedPaths(changed).filter((path) => roleOf(path) === "harness");
  return { changedTests: alteredTestFiles(changed), harness };
}

function flagsOf(
  tests: TestCase[],
  { changedTests, harness }: TestEdits,
): CriterionLadder["flags"] {
  const flags: CriterionLadder["flags"] = [];

  const own = filesHolding(tests, changedTests);
  if (own.length > 0) {
    const detail = `The attempt changed what was already in this check's own file: ${someOf(own)}.`;
    flags.push({ code: "test_changed", detail });
  } else if (changedTests.length > 0) {
    const detail = `The attempt changed test files, which this check may use: ${someOf(changedTests)}.`;
    flags.push({ code: "test_changed", detail });
  }

  if (harness.length > 0) {
    const detail = `The attempt changed how tests are run or reported: ${someOf(harness)}.`;
    flags.push({ code: "harness_changed", detail });
  }

  if (tests.some((test) => test.retried) && !tests.some(hasFailed)) {
    flags.push({ code: "passed_after_retry", detail: "It passed only after a retry." });
  }
  const skips = tests.filter(({ status }) => status === "skipped").map(labelOf);
  if (skips.length === 0) return flags;

  const ran = new Set(tests.filter(({ status }) => status !== "skipped").map(labelOf));
  const skipped = [...new Set(skips)].filter((label) => !ran.has(label));
  if (ran.size > 0 && skipped.length > 0) {
    flags.push({ code: "partly_skipped", detail: `Skipped: ${someOf(skipped)}.` });
  }
  return flags;
}

function unmatched(near: string[], sightings: Cited[]): Answer {
  const read = sightings.filter((sighting) => sighting.near);
  if (read.length === 0 && near.length === 0) {
    return notKnown("No test report was read for this head.");
  }

  const offer = near.length > 0 ? ` Nearest: ${near.join(", ")}.` : "";
  if (read.length === 0)
    return notKnown(`No CI check has this name, and no test report was read.${offer}`);
  const evidence = read.map((sighting) => sighting.evidence);
  const detail = `The name matches no test and no CI check.${offer}`;
  return { answer: "no", detail, reportedBy: "repository_code", evidence };
}

function ladderOf(
  number: number,
  { text, check }: Criterion,
  answers: Answer[],
  seen: Pick<CriterionLadder, "reading" | "matched" | "nearMatches" | "flags">,
): CriterionLadder {
  const rungs = rungName.options.map((name, index) => ({
    name,
    ...(answers[index] ?? notKnown("No check is named.")),
  }));
  return readFromRungs({ criterion: number, text, check, rungs, ...seen });
}

/** How far the evidence goes for one criterion. */
export function climb(
  number: number,
  criterion: Criterion,
  footing: Footing,
  edits = testEditsIn(footing.changed),
): CriterionLadder {
  const { check } = criterion;
  const fromWords = { reportedBy: null, evidence: [] };
  if (check === null) {
    const detail = "The frozen words name no check, so only a person can tell.";
    return ladderOf(number, criterion, [{ answer: "no", detail, ...fromWords }], {
      reading: "no_check",
      matched: [],
      nearMatches: [],
      flags: [],
    });
  }

  const { sightings } = footing;
  const tests = sightings.flatMap((sighting) => sighting.tests ?? []);
  const checks = tests.length > 0 ? [] : footing.checks.filter(({ name }) => name === check);
  const labels = new Set(checks.map(({ name }) => name));
  for (const test of tests) {
    if (labels.add(labelOf(test)).size === matchesShown) break;
  }
  const matched = [...labels];

  const offered = [
    ...sightings.flatMap(({ near }) => near ?? []),
    ...nearestTests(check, footing.checks),
  ];
  const nearMatches = matched.length > 0 ? [] : [...new Set(offered)].slice(0, 5);

  let passed = unmatched(nearMatches, sightings);
  if (tests.length > 0) passed = testsPassed(sightings);
  else if (checks.length > 0) passed = forgeCheckPassed(checks);

  const before = failedBefore(sightings);
  const noticed = notices(sightings);
  const flags = flagsOf(tests, edits);

  const failed = tests.some(hasFailed) || checks.some(({ state }) => state === "failed");

  const detail = criterion.offered
    ? `The frozen words name no check. The agent chose "${check}", so whether it shows the criterion is for the judge.`
    : `The frozen words name "${check}".`;
  if (criterion.offered) flags.unshift({ code: "agents_choice", detail });

  const named: Answer = { answer: "yes", detail, ...fromWords };
  const answers = [named, passed, before, touches(sightings, noticed), noticed];
  const reading = failed ? "failed" : "not_run";
  return ladderOf(number, criterion, answers, { reading, matched, nearMatches, flags });
}
