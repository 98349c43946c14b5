import * as z from "zod";
import {
  fileCoverage,
  hasFailed,
  ranAndFailed,
  type TestCase,
  type TestName,
  testCase,
} from "./report.ts";

/** Places in the probe's `tests`. */
const places = z.array(z.int().min(0));

/** The head's tests, run against other code. A test in none of the lists was not tried. */
const trial = z.object({
  passed: places,
  /** They ran, and failed. Under a breakage, only a failed assertion counts. */
  failed: places,
  /** They did not import, build, start or end in time, which proves nothing. */
  broke: places,
  /** What broke, in the tool's words. */
  note: z.string().nullable(),
});
export type Trial = z.infer<typeof trial>;

const changedFile = z.object({
  path: z.string().max(1000),
  oldPath: z.string().max(1000),
  status: z.string().max(20),
  additions: z.int(),
  deletions: z.int(),
  /** The added lines, numbered as at the head. */
  lines: z.array(z.int()),
  /** Of a test file: the change does more to it than add tests. */
  altersTests: z.boolean().optional(),
});
export type ChangedFile = z.infer<typeof changedFile>;

/** What `assay report run` found. */
export const probe = z.object({
  kind: z.literal("assay_probe"),
  head: z.string(),
  base: z.string(),
  changed: z.array(changedFile),
  /** The run at the head. */
  tests: z.array(testCase),
  faults: z.array(z.string()),
  /** The head's tests on the base's code. */
  before: trial.nullable(),
  /** Tests that ran at the base, under its own harness, and do not run at the head. Absent if none ran there. */
  lost: z.array(testCase.pick({ name: true, group: true, suite: true, file: true })).optional(),
  mutants: z.array(
    z.object({ path: z.string(), line: z.int(), change: z.string(), outcome: trial }),
  ),
  /** Runs of a few tests alone. `hit` leaves out the lines that run when no test does. */
  coverage: z.array(z.object({ tests: places, files: z.array(fileCoverage) })),
  /** What was left undone, and why. */
  unfinished: z.array(z.string()),
});
export type Probe = z.infer<typeof probe>;

function identityOf({ name, group, suite, file }: TestName): string {
  // Some tools put the time of the run in a suite's name, so it counts only where there is no class.
  return JSON.stringify([name, group ?? suite, file]);
}

/**
 * How the head's tests fared in another run. A wanted test that the run does not mention never
 * started, which is how most tools show a file that did not import or build.
 */
export function trialOf(
  head: TestCase[],
  wanted: number[],
  run: { tests: TestCase[]; faults: string[] },
  counts: (failure: TestCase) => boolean = ranAndFailed,
): Trial {
  const results = new Map<string, { counted: boolean; failed: boolean; passed: boolean }>();
  for (const [identity, cases] of Map.groupBy(run.tests, identityOf)) {
    const failures = cases.filter(hasFailed);
    const passed = cases.some(({ status }) => status === "passed");
    results.set(identity, { counted: failures.some(counts), failed: failures.length > 0, passed });
  }

  const trial: Trial = { passed: [], failed: [], broke: [], note: null };
  const expected = new Set(wanted);
  for (const [place, test] of head.entries()) {
    const found = results.get(identityOf(test));
    if (found?.counted) trial.failed.push(place);
    else if (found ? found.failed : expected.has(place)) trial.broke.push(place);
    else if (found?.passed) trial.passed.push(place);
  }

  const broken = run.tests.find((test) => hasFailed(test) && !counts(test));
  if (trial.broke.length > 0)
    trial.note = run.faults[0] ?? (broken ? `${broken.name}: ${broken.message}` : null);
  return trial;
}
