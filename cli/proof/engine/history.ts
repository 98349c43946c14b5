import {
  lacking,
  seemsToAssert,
  successors,
  written,
} from "../../../core/proof/findings/succession.ts";
import { hasFailed, ranAndFailed } from "../../../core/proof/reports/report.ts";
import type { Run, RunRequest, TestResult } from "../tools/tool.ts";
import { type Head, wentWrong } from "./head.ts";
import type { Scope } from "./scope.ts";
import type { Suite } from "./suite.ts";

/** Runs of the base's tests that need nothing from the head's run, and so start beside it. */
export interface History {
  /** On the head's code. */
  onHead: Promise<Run> | null;
  onBase: Promise<Run> | null;
}

function selectionOf({ wide, altered }: Scope): RunRequest["select"] {
  return wide ? "all" : { files: altered.map(({ oldPath }) => oldPath) };
}

function runBase(suite: Suite, select: RunRequest["select"]): Promise<Run> {
  return suite.remembered([suite.setting.change.base], () => suite.copy("base"), select);
}

export function startHistory(suite: Suite, scope: Scope): History {
  const { altered, support, inline, code, tests, wide } = scope;
  const { base, head } = suite.setting.change;
  // A new hook or mock acts on old tests too.
  const rewritten = altered.length > 0 || (wide && (support.length > 0 || inline.length > 0));
  const select = selectionOf(scope);
  const oldTests = () => suite.mixture([...tests, ...support], inline, "tests");

  const onHead =
    rewritten && (code.length > 0 || wide)
      ? suite.remembered([base, head, "twice"], oldTests, select, { retrying: true })
      : null;
  const onBase = wide || (rewritten && !onHead) ? runBase(suite, select) : null;
  // They are awaited later, and may fail before then.
  for (const run of [onHead, onBase]) run?.catch(() => {});
  return { onHead, onBase };
}

const ranAtBase = (test: TestResult): boolean => test.status === "passed" || ranAndFailed(test);
const ran = ({ status }: TestResult): boolean => status !== "skipped";

/** The base's own run, made only if something is amiss with its tests on the head's code. */
async function baseRunOf(suite: Suite, scope: Scope, head: Head, history: History) {
  if (scope.wide) return history.onBase;

  // Changed code can be what decides that a test is skipped.
  const loads = Object.values(head.run.reachedOnLoad).some((ids) => ids.length > 0);
  const skips = head.run.tests.filter((test) => !ran(test) && (loads || test.reached.length > 0));
  const old = await (history.onBase ?? history.onHead);
  const amiss = old && (wentWrong(old) || lacking(old.tests, head.run.tests.filter(ran)).some(ran));
  if (skips.length === 0 && (history.onBase || !amiss)) return old;

  const files = [...scope.altered.map(({ oldPath }) => oldPath), ...skips.map(({ file }) => file)];
  const added = scope.tests.filter(({ status }) => status === "added").map(({ path }) => path);
  const there = [...new Set(files)].filter((file) => !added.includes(file));
  return there.length > 0 ? runBase(suite, { files: there }) : old;
}

function sourced(suite: Suite, side: "base" | "head", tests: TestResult[]) {
  return Promise.all(tests.map(async (test) => written(test, await suite.text(side, test.file))));
}

/** The tests whose first line or title the change adds, or that the base was seen to lack. */
async function newTests(suite: Suite, scope: Scope, head: Head, base: Run | null) {
  const files = new Map([...scope.tests, ...scope.inline].map((file) => [file.path, file]));
  const listed = new Set(base?.tests.map(({ file }) => file));
  const unknown = new Set(lacking(head.run.tests, base?.tests ?? []));
  const tests = head.run.tests.filter(
    (test) => unknown.has(test) && (files.has(test.file) || (suite.tool.blind && listed.size > 0)),
  );
  return (await sourced(suite, "head", tests)).filter(({ test, line }) => {
    const file = files.get(test.file);
    if (!file || file.status === "added" || listed.has(file.oldPath)) return true;
    return line !== null && file.lines.includes(line);
  });
}

/** Finds the tests that were lost or rewritten to pass, and returns those that are new. */
export async function compareWithBase(suite: Suite, scope: Scope, head: Head, history: History) {
  const { change } = suite.setting;
  const at = change.base.slice(0, 12);
  const base = await baseRunOf(suite, scope, head, history);
  const onHead = await history.onHead;
  const come = await newTests(suite, scope, head, base);
  if (!base) return come;

  if (scope.altered.length > 0 || scope.wide) {
    const why = base.timedOut ? "They did not end in time." : base.fault;
    if (why)
      suite.leave(
        "",
        `The base's tests did not run, so a lost one may go unseen. ${suite.quote(why)}`,
      );
    for (const { file } of base.unloaded)
      suite.leave(file, "It does not load at the base, so a lost test may go unseen.");
  }

  const unloaded = new Set(head.run.unloaded.map(({ file }) => file));
  const before = base.tests.filter((test) => ranAtBase(test) && !unloaded.has(test.file));
  const skipped = new Map(head.run.tests.filter((one) => !ran(one)).map((one) => [one.id, one]));
  // With the build broken no test is listed, and that is already a finding.
  // In Rust and Java, a file that does not compile takes the tests of other files with it.
  const spreads = suite.tool.language === "rust" || suite.tool.language === "java";
  const newlyBroken = [...unloaded].some(
    (path) => !base.unloaded.some(({ file }) => file === path),
  );
  const built = unloaded.size === 0 || (head.run.tests.length > 0 && !(spreads && newlyBroken));
  const missing = built ? lacking(before, head.run.tests.filter(ran)) : [];
  const gone = await sourced(suite, "base", missing);
  const others = await sourced(suite, "head", gone.length > 0 ? unseenIn(head, base, scope) : []);
  const heirs = successors(
    gone.filter(({ test }) => !skipped.has(test.id)),
    [...come, ...others.filter((one) => !come.some(({ test }) => test === one.test))].filter(
      ({ test }) => ran(test),
    ),
  );

  const failsNow = failuresOnHead(suite, before, onHead);
  for (const old of gone.filter((one) => !heirs.has(one))) {
    const skip = skipped.get(old.test.id);
    const place = await (skip ? suite.place("head", skip) : suite.place("base", old.test));
    const fate = skip ? "is now skipped" : "no longer runs";
    const failing = failsNow.has(old.test.id) ? " It fails on the new code." : "";
    suite.find({
      kind: "lost_test",
      ...place,
      message: `"${place.test}" ran at the base, and ${fate}.${failing}`,
      again: { first: `check out ${at}`, command: suite.command(old.test) },
    });
  }

  const heirOf = new Map([...heirs].map(([old, heir]) => [old.test.id, heir.test]));
  for (const [id, failure] of failsNow) {
    const now = heirOf.get(id) ?? head.sound.find((test) => test.id === id);
    if (now?.status !== "passed") continue;
    const place = await suite.place("head", now);
    const edited = [...scope.altered, ...scope.inline, ...scope.support].map((one) => one.oldPath);
    const restored = edited.includes(failure.file) ? failure.file : edited.slice(0, 3).join(", ");
    suite.find({
      kind: "changed_expectation",
      ...place,
      path: now.file || (edited[0] ?? place.path),
      message:
        `As the base has it, "${place.test}" fails on the new code. It was changed, and now passes. ${suite.quote(failure.message ?? "")}`.trim(),
      again: { first: `take the tests in ${restored} from ${at}`, command: suite.command(failure) },
    });
  }

  const carriedOn = new Set([...heirs.values()].map(({ test }) => test));
  const fresh = come.filter(({ test }) => !carriedOn.has(test));
  return [...fresh, ...(await hollowed(suite, scope, head, before))];
}

/** Old tests that have lost their assertions, and so must prove themselves as new ones do. */
async function hollowed(suite: Suite, { altered }: Scope, head: Head, before: TestResult[]) {
  const edited = new Set(altered.map(({ path }) => path));
  const now = await sourced(
    suite,
    "head",
    head.sound.filter(({ file }) => edited.has(file)),
  );
  const hollow = new Map(now.filter((one) => !seemsToAssert(one)).map((one) => [one.test.id, one]));
  const old = await sourced(
    suite,
    "base",
    before.filter(({ id }) => hollow.has(id)),
  );
  return old.filter(seemsToAssert).flatMap(({ test }) => hollow.get(test.id) ?? []);
}

/** Tests in unchanged files that the base's whole run lacks, as when their names come from the code. */
function unseenIn(head: Head, base: Run, scope: Scope): TestResult[] {
  const listed = new Set(base.tests.map(({ file }) => file));
  return lacking(head.run.tests, base.tests).filter(({ file }) => scope.wide || listed.has(file));
}

/** The base's passing tests that fail on the head's code, twice over. */
function failuresOnHead(
  suite: Suite,
  before: TestResult[],
  onHead: Run | null,
): Map<string, TestResult> {
  for (const { file } of onHead?.unloaded ?? [])
    suite.leave(file, "As the base has it, it does not load with the new code.");

  const passed = new Set(before.filter(({ status }) => status === "passed").map(({ id }) => id));
  const failed = onHead?.tests.filter((test) => hasFailed(test) && passed.has(test.id)) ?? [];
  return new Map(failed.filter(({ retried }) => !retried).map((test) => [test.id, test]));
}
