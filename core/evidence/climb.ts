import type { ForgeCheck } from "../forges/checks.ts";
import type { ChangedFile } from "../reports/probe.ts";
import { hasFailed, type TestCase } from "../reports/report.ts";
import { someOf } from "../reports/summary.ts";
import type { Criterion } from "../requirements/words.ts";
import { filesHolding, roleOf, touchedPaths } from "./files.ts";
import { type CriterionLadder, type Reading, readingTitles, rungName } from "./ladder.ts";
import { labelOf, nearestTests } from "./matching.ts";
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

export interface Footing {
  sightings: Cited[];
  /** The forge's own checks at the head. A criterion may name one of these in place of a test. */
  checks: (ForgeCheck & { evidence: string })[];
  changed: ChangedFile[];
}

function flagsOf(tests: TestCase[], changed: ChangedFile[]): CriterionLadder["flags"] {
  const flags: CriterionLadder["flags"] = [];
  const paths = touchedPaths(changed);

  const own = filesHolding(tests, changed);
  const changedTests = paths.filter((path) => roleOf(path) === "test");
  if (own.length > 0) {
    const detail = `The attempt wrote or changed this check's own file: ${someOf(own)}.`;
    flags.push({ code: "test_changed", detail });
  } else if (changedTests.length > 0) {
    const detail = `The attempt changed test files, which this check may use: ${someOf(changedTests)}.`;
    flags.push({ code: "test_changed", detail });
  }

  const harness = paths.filter((path) => roleOf(path) === "harness");
  if (harness.length > 0) {
    const detail = `The attempt changed how tests are run or reported: ${someOf(harness)}.`;
    flags.push({ code: "harness_changed", detail });
  }

  if (tests.some((test) => test.retried) && !tests.some(hasFailed)) {
    flags.push({ code: "passed_after_retry", detail: "It passed only after a retry." });
  }
  const ran = new Set(tests.filter(({ status }) => status !== "skipped").map(labelOf));
  const skipped = [...new Set(tests.map(labelOf))].filter((label) => !ran.has(label));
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
  reading: Reading,
  answers: Answer[],
): CriterionLadder {
  const rungs = rungName.options.map((name, index) => ({
    name,
    ...(answers[index] ?? notKnown("No check is named.")),
  }));
  const summary = readingTitles[reading];
  const rest = { matched: [], nearMatches: [], flags: [] };
  return { criterion: number, text, check, reading, summary, rungs, ...rest };
}

/** How far the evidence goes for one criterion. */
export function climb(number: number, criterion: Criterion, footing: Footing): CriterionLadder {
  const { check } = criterion;
  const fromWords = { reportedBy: null, evidence: [] };
  if (check === null) {
    const detail = "The frozen words name no check, so only a person can tell.";
    return ladderOf(number, criterion, "no_check", [{ answer: "no", detail, ...fromWords }]);
  }

  const { sightings, changed } = footing;
  const tests = sightings.flatMap((sighting) => sighting.tests ?? []);
  const checks = tests.length > 0 ? [] : footing.checks.filter(({ name }) => name === check);
  const matched = [...new Set([...tests.map(labelOf), ...checks.map(({ name }) => name)])];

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
  const flags = flagsOf(tests, changed);

  // A test that fails by itself now and then proves nothing by having failed.
  const steady = !flags.some(({ code }) => code === "passed_after_retry");
  const proven = steady && (before.answer === "yes" || noticed.answer === "yes");
  const failed = tests.some(hasFailed) || checks.some(({ state }) => state === "failed");
  let reading: Reading = failed ? "failed" : "not_run";
  if (passed.answer === "yes") reading = proven ? "passed_proven" : "passed_unproven";

  const named: Answer = { answer: "yes", detail: `The frozen words name ${check}.`, ...fromWords };
  const answers = [named, passed, before, touches(sightings, noticed), noticed];
  const ladder = ladderOf(number, criterion, reading, answers);
  return { ...ladder, matched: matched.slice(0, matchesShown), nearMatches, flags };
}
