import type { Trial } from "./probe.ts";
import { hasFailed, ranAndFailed, type TestCase, type TestName } from "./report.ts";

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
