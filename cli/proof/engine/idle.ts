import { roleOf } from "../../../core/proof/files.ts";
import {
  seemsToAssert,
  stemOf,
  type Written,
  written,
} from "../../../core/proof/findings/succession.ts";
import { withoutTautologies } from "../../../core/proof/findings/test-code.ts";
import { labelOf } from "../../../core/proof/matching.ts";
import { ranAndFailed } from "../../../core/proof/reports/report.ts";
import type { Run, TestResult } from "../tools/tool.ts";
import { identityOf, type Sign, type Tried } from "./breaks.ts";
import type { Head } from "./head.ts";
import type { Scope } from "./scope.ts";
import type { Suite } from "./suite.ts";
import { allowedMs, type Outcome, type Trials } from "./trials.ts";

/** The cases of one new test, which stand or fall together. */
interface NewTest {
  first: TestResult;
  cases: TestResult[];
  asserts: boolean;
  mocks: boolean;
}

export interface Grounds {
  head: Head;
  trials: Trials;
  tried: Tried[];
  sign: Sign;
}

/** Leaves room for a tool to fail a hung test by its own limit. */
const ownLimitMs = 10_000;
const mocking = /mock|spy|stub|patch/i;

/** The tests of one file, less what compares a value with itself, which is no assertion. */
async function inEarnest(suite: Suite, file: string, tests: Written<TestResult>[]) {
  const lines = tests.flatMap(({ line, body }) =>
    body.split("\n").map((_, at) => (line ?? 0) + at),
  );
  const text = await withoutTautologies(file, await suite.text("head", file), lines);
  return tests.map(({ test }) => written(test, text));
}

/** Whether it notices a break, or else how many it was tried on. Null if some went untried. */
async function notices(
  suite: Suite,
  { head, trials, tried, sign }: Grounds,
  { cases, asserts, mocks }: NewTest,
): Promise<true | number | null> {
  const { memory } = suite.setting;
  const ids = new Set(cases.map(({ id }) => id));
  // A test that asserts nothing can still be crashed, and so can one that runs only its own mock.
  const checks = asserts && !(mocks && cases.every(({ reached }) => reached.length === 0));
  const counts = (outcome: Outcome): boolean =>
    outcome.verdict === "noticed" && (checks || outcome.asserted);
  const own = (outcome: Outcome) => outcome.verdict === "noticed" && ids.has(outcome.by ?? "");
  if (tried.some(({ outcome }) => own(outcome) && counts(outcome))) return true;

  const known = new Map(tried.map(({ fault, outcome }) => [fault.id, outcome]));
  const reached = head.targets
    .flatMap((target) => target.breaks.map((fault) => ({ target, fault })))
    .filter(({ fault }) => !head.session.dropped.has(fault.id))
    .filter(({ fault }) => trials.reaching(fault).some(({ id }) => ids.has(id)))
    .sort((a, b) => Number(trials.onLoad(a.fault)) - Number(trials.onLoad(b.fault)));

  for (const { target, fault } of reached) {
    const earlier = known.get(fault.id);
    if (earlier && (earlier.verdict === "unnoticed" || own(earlier))) continue;

    const key = [suite.command(), identityOf(target, fault), cases.map(sign)];
    const outcome = memory.recall<Outcome>(key) ?? (await trials.attempt(fault, cases));
    if (outcome.verdict === "untried") return null;
    memory.keep(key, outcome);
    // A module that a break keeps from loading fails every test alike.
    if (counts(outcome) && (own(outcome) || !trials.onLoad(fault))) return true;
  }
  return reached.filter(({ fault }) => !trials.onLoad(fault)).length;
}

export async function runOnBaseCode(
  suite: Suite,
  scope: Scope,
  head: Head,
  tests: TestResult[],
): Promise<Run> {
  const { change } = suite.setting;
  const files = [...new Set(tests.map(({ file }) => file))].sort();
  const isCode = ({ path }: { path: string }) => ["code", "prose"].includes(roleOf(path));
  const kept = change.files.filter((file) => !isCode(file) || scope.inline.includes(file));
  const texts = await Promise.all(kept.map(({ path }) => suite.text("head", path)));
  const mixture = () => suite.mixture(change.files.filter(isCode), scope.inline, "code");
  const key = [change.base, kept.map(({ path }) => path), texts];
  // Without the change, a test may wait for ever. A command's time includes its build.
  const usual = head.run.tests.filter(({ file }) => files.includes(file));
  const timeoutMs = suite.tool.blind ? undefined : allowedMs(usual, true) + ownLimitMs;
  return suite.remembered(key, mixture, { files }, { timeoutMs });
}

/** Why these tests, which neither passed on the base's code nor failed in earnest, show nothing there. */
export function stoppedOnBase(results: TestResult[]): string {
  return results.some(({ cause }) => cause === "build")
    ? "fails on the base only for code that is missing there"
    : "cannot run on the base";
}

/** A new test proves something if it notices a break or, failing that, if it fails on the base's code. */
export async function judgeNewTests(
  suite: Suite,
  scope: Scope,
  grounds: Grounds,
  come: Written<TestResult>[],
): Promise<void> {
  const passing = come.filter(
    ({ test }) => test.status === "passed" && !grounds.trials.unsteady.has(test.id),
  );
  const byFile = [...Map.groupBy(passing, ({ test }) => test.file)];
  const earnest = await Promise.all(byFile.map(([file, some]) => inEarnest(suite, file, some)));
  const groups = Map.groupBy(
    earnest.flat(),
    ({ test, line }) => `${test.file}:${line ?? stemOf(test)}`,
  );
  const tests = [...groups.values()].flatMap((group): NewTest[] => {
    const cases = group.map(({ test }) => test);
    const mocks = group.some(({ body }) => mocking.test(body));
    return cases[0] ? [{ first: cases[0], cases, asserts: group.some(seemsToAssert), mocks }] : [];
  });
  const credit = ({ first }: NewTest, how: string): void => {
    suite.notes.proved.newTests.push({ path: first.file, test: suite.quote(labelOf(first)), how });
  };
  const blame = async ({ first, asserts }: NewTest, onBase: string): Promise<void> => {
    const place = await suite.place("head", first);
    const at = suite.setting.change.base.slice(0, 12);
    const hollow = asserts ? "" : " It seems to assert nothing.";
    suite.find({
      kind: "idle_test",
      ...place,
      message: `"${place.test}" ${onBase}, and notices no break of the change.${hollow}`,
      again: { first: `take the code from ${at}`, command: suite.command(first) },
    });
  };

  if (!suite.setting.change.files.some(({ path }) => roleOf(path) === "code")) {
    for (const test of tests) {
      if (test.asserts) suite.leave(test.first.file, "No code changed to try its new tests on.");
      else await blame(test, "passes on the base");
    }
    return;
  }

  const answers = await Promise.all(tests.map((test) => notices(suite, grounds, test)));
  const open = tests.filter((_, index) => answers[index] !== true);
  for (const test of tests) if (!open.includes(test)) credit(test, "is new, and notices a break");
  if (open.length === 0) return;

  // Its tool can go on to the next copy, which saves a start.
  await grounds.head.session.close();
  suite.setting.say("Running the new tests on the base's code.");
  const run = await runOnBaseCode(
    suite,
    scope,
    grounds.head,
    open.flatMap(({ cases }) => cases),
  );
  for (const test of open) {
    const breaks = answers[tests.indexOf(test)];
    const results = run.tests.filter(({ id }) => test.cases.some((one) => one.id === id));
    const passes = results.length > 0 && results.every(({ status }) => status === "passed");

    if (results.some(ranAndFailed)) credit(test, "is new, and fails without the change");
    else if (breaks === null)
      suite.leave(test.first.file, "A new test was not tried on every break.");
    else if (passes) await blame(test, "passes on the base");
    else if (run.timedOut) suite.leave(test.first.file, "Its tests do not end on the base's code.");
    else if (breaks || !test.asserts || test.mocks) await blame(test, stoppedOnBase(results));
    else
      suite.leave(test.first.file, `A new test ${stoppedOnBase(results)}, and reaches no break.`);
  }
}
