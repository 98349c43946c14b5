import { asSentence } from "../../../core/platform/wording.ts";
import { roleOf } from "../../../core/proof/files.ts";
import { hasFailed } from "../../../core/proof/reports/report.ts";
import { fieldsOf } from "../../platform/git.ts";
import { CliError } from "../../platform/terminal.ts";
import { languageOf } from "../packages.ts";
import type { Run, RunRequest, Session, TestResult } from "../tools/tool.ts";
import { catchingUp, keepHead, type Recalled, recallHead } from "./recall.ts";
import type { Scope } from "./scope.ts";
import type { Suite } from "./suite.ts";
import { type Target, wireCopy } from "./wiring.ts";

/** The wired head, after one run of the tests that bear on the change. */
export interface Head {
  session: Session;
  targets: Target[];
  run: Run;
  /** The tests whose word on a break can be taken. */
  sound: TestResult[];
  /** Files on which a test that is not sound may have had something to say. */
  doubtful: Set<string>;
}

/** Text that loads in no language. */
const wreck = ')]} "wrecked to see whether the tests load this copy\n';

export function cannotRun(suite: Suite, why: string): CliError {
  return new CliError(`${asSentence(suite.quote(why))} Try: ${suite.command()}`);
}

function stalled({ fault, timedOut }: Run): string | null {
  return timedOut ? "The tests did not end in time." : fault;
}

export function wentWrong(run: Run): boolean {
  return stalled(run) !== null || run.unloaded.length > 0 || run.tests.some(hasFailed);
}

async function runInScope(suite: Suite, session: Session, scope: Scope): Promise<Run> {
  const run = (select: RunRequest["select"]) =>
    session.run({ select, timeoutMs: suite.setting.timeoutMs });
  if (scope.wide) return run("all");
  const files = scope.tests.filter(({ status }) => status !== "removed").map(({ path }) => path);
  if (scope.code.length === 0) return run(files.length > 0 ? { files } : "all");

  const related = await run({ relatedTo: scope.code.map(({ path }) => path) });
  const seen = new Set([...related.tests, ...related.unloaded].map(({ file }) => file));
  const unseen = files.filter((file) => !seen.has(file));
  if (unseen.length === 0 || stalled(related)) return related;

  const rest = await run({ files: unseen });
  const known = new Set(related.tests.map(({ id }) => id));
  return {
    tests: [...related.tests, ...rest.tests.filter(({ id }) => !known.has(id))],
    reachedOnLoad: { ...rest.reachedOnLoad, ...related.reachedOnLoad },
    unloaded: [...related.unloaded, ...rest.unloaded],
    timedOut: rest.timedOut,
    // A file that is named like a test may hold none, which some tools call a fault.
    fault: null,
  };
}

export function pointsReached({ tests, reachedOnLoad }: Run): Set<number> {
  return new Set([...tests.map(({ reached }) => reached), ...Object.values(reachedOnLoad)].flat());
}

const idsOf = ({ watches, breaks }: Target): number[] =>
  [...watches, ...breaks].map(({ id }) => id);

function failuresOf({ tests, unloaded }: Run): Set<string> {
  return new Set([
    ...tests.filter(hasFailed).map(({ id }) => id),
    ...unloaded.map((one) => one.file),
  ]);
}

/** Failures are run again on plain code. What fails only when wired is no fault of the change. */
async function sortFailures(suite: Suite, head: Head, scope: Scope): Promise<void> {
  const { run, session } = head;
  const failed = run.tests.filter(hasFailed);
  const files = [...new Set([...failed, ...run.unloaded].map(({ file }) => file))];
  const select = files.includes("") ? "all" : { files };
  const { timeoutMs, change } = suite.setting;
  suite.setting.say("Running what failed again.");

  const plain = suite.tool.blind
    ? await session.run({ select, timeoutMs, fresh: true })
    : await suite.runOnce(await suite.copy("head"), select);
  const why = stalled(plain);
  if (why) throw cannotRun(suite, why);
  const failing = failuresOf(plain);

  const recovered = failed.filter(({ id }) => !failing.has(id));
  const again =
    recovered.length > 0 && !suite.tool.blind
      ? failuresOf(await session.run({ select, timeoutMs, fresh: true }))
      : new Set();
  for (const test of recovered) {
    if (!again.has(test.id)) suite.notes.flaky.push(await suite.place("head", test));
    else suite.leave(test.file, "A test here fails only when the code is wired for breaks.");
  }
  for (const { file } of run.unloaded.filter((one) => !failing.has(one.file))) {
    suite.leave(file, "It does not load when the code is wired for breaks.");
    for (const { path } of head.targets) head.doubtful.add(path);
  }

  const stillFailed = failed.filter(({ id }) => failing.has(id));
  const stillUnloaded = plain.unloaded.filter(({ file }) => failuresOf(run).has(file));
  if (stillFailed.length + stillUnloaded.length === 0) return;

  const base = await suite.remembered([change.base], () => suite.copy("base"), select);
  const before = failuresOf(base);
  const [unloaded] = stillUnloaded;
  const baseRan = base.tests.some(({ status }) => status === "passed");
  if (unloaded && head.sound.length + stillFailed.length === 0 && !baseRan)
    throw cannotRun(suite, `The tests cannot start: ${unloaded.file}: ${unloaded.message}`);

  const changed = new Set(scope.tests.map(({ path }) => path));
  const inherited = (key: string, file: string): boolean =>
    before.has(key) && !changed.has(file) && head.sound.length > 0;
  for (const test of stillFailed) {
    if (inherited(test.id, test.file) && test.reached.length === 0 && !suite.tool.blind) {
      suite.leave(test.file, "A test here fails at the base too, and runs no changed line.");
      continue;
    }
    const place = await suite.place("head", test);
    const too = before.has(test.id) ? ", as it does at the base" : "";
    const said = plain.tests.find(({ id }) => id === test.id)?.message ?? "";
    const message = `"${place.test}" fails${too}. ${suite.quote(said)}`.trim();
    suite.find({
      kind: "failing_test",
      ...place,
      message,
      again: { command: suite.command(test) },
    });
  }
  for (const { file, message } of stillUnloaded) {
    for (const { path } of head.targets) head.doubtful.add(path);
    if (inherited(file, file)) {
      suite.leave(file, `It does not load, here or at the base: ${suite.quote(message)}`);
      continue;
    }
    // One error can keep many files from building.
    if (stillUnloaded.find((one) => one.message === message)?.file !== file) continue;
    suite.find({
      kind: "failing_test",
      path: file || (suite.files[0]?.path ?? ""),
      line: 1,
      message: `These tests do not load or build. ${suite.quote(message)}`,
      again: { command: suite.command() },
    });
  }
}

/** With no switch to tell, a file that cannot be wrecked unnoticed counts as run by every test. */
async function findLoaded(suite: Suite, { session, targets, sound }: Head): Promise<void> {
  for (const target of targets) {
    const broken = -(idsOf(target)[0] ?? 0);
    const { timeoutMs } = suite.setting;
    const { tests } = await session.run({ select: { tests: sound }, broken, timeoutMs });
    const passed = new Set(tests.filter((one) => one.status === "passed").map(({ id }) => id));
    if (sound.every(({ id }) => passed.has(id))) continue;
    for (const test of sound) test.reached = [...test.reached, ...idsOf(target)];
  }
}

function withWreck(target: Target): Target {
  const { path, plain, breaks } = target;
  const id = -(idsOf(target)[0] ?? 0);
  const whole = { id, path, line: 1, start: 0, end: plain.length, replacement: wreck };
  return { ...target, breaks: [...breaks, { ...whole, operator: "file wrecked" }] };
}

/**
 * A point that was reached shows that the tests load this copy. With none, they may be loading an
 * installed one, so the package's code is wrecked to see whether they mind.
 */
async function requireCanary(suite: Suite, head: Head): Promise<void> {
  const languages = new Set(head.targets.flatMap(({ path }) => languageOf(path) ?? []));
  if (languages.size === 0 || head.doubtful.size > 0 || pointsReached(head.run).size > 0) return;

  suite.setting.say("No test reached the change. Checking that the tests load the copy.");
  const copy = await suite.copy("head");
  for (const path of fieldsOf(await copy.git(["ls-files", "-z", "--", suite.folder || "."]))) {
    const language = languageOf(path);
    if (language && languages.has(language) && roleOf(path) === "code" && copy.bytes(path))
      copy.write(path, wreck);
  }
  const run = await suite.runOnce(copy, "all");
  if (stalled(run) || !failuresOf(run).isSubsetOf(failuresOf(head.run))) return;
  throw cannotRun(
    suite,
    run.tests.length === 0
      ? "No test was found."
      : "The tests pass with the package's code wrecked, so they load an installed or built copy of it. Give --test a command that builds first.",
  );
}

/** Null if what must run again does not pass by itself, since it may only need the others. */
async function runWhatIsStale(suite: Suite, session: Session, { known, stale }: Recalled) {
  const run = await session.run({ select: { files: stale }, timeoutMs: suite.setting.timeoutMs });
  if (wentWrong(run)) return run.timedOut ? run : null;
  const own = Object.entries(run.reachedOnLoad).filter(([file]) => stale.includes(file));
  return {
    ...run,
    tests: [...run.tests, ...known.tests],
    reachedOnLoad: { ...known.reachedOnLoad, ...Object.fromEntries(own) },
  };
}

/** With `remembering`, test files that an edit cannot have touched keep their last results. */
export async function runHead(
  suite: Suite,
  scope: Scope,
  { remembering = false } = {},
): Promise<Head> {
  const { blind } = suite.tool;
  const copy = await suite.copy("head", "wired");
  let targets = await wireCopy(suite, copy);
  let session = await suite.open(copy, blind ? targets.map(withWreck) : targets);
  const watchesAll = targets.every(
    ({ watches }) => !watches.some(({ id }) => session.dropped.has(id)),
  );
  const remembers = remembering && !blind && watchesAll;

  const recalled = remembers ? await recallHead(suite, scope, targets) : null;
  const partly = recalled && (await runWhatIsStale(suite, session, recalled));
  if (partly) {
    session = catchingUp(session, recalled, suite.setting.timeoutMs);
    const { proved } = suite.notes;
    const passed = recalled.known.tests.filter(({ status }) => status === "passed");
    proved.testsRemembered = (proved.testsRemembered ?? 0) + passed.length;
  }
  let run = partly ?? (await runInScope(suite, session, scope));
  if (remembers) await keepHead(suite, targets, wentWrong(run) ? null : run);

  if (stalled(run) && !blind && targets.length > 0) {
    const reason = `The tests do not run with it wired for breaks: ${suite.quote(stalled(run) ?? "")}`;
    session = await suite.open(await suite.copy("head"));
    run = await runInScope(suite, session, scope);
    if (!stalled(run)) suite.notes.faults.push(`${reason} Try --test, which wires nothing.`);
    targets = [];
  }
  const why = stalled(run);
  if (why) throw cannotRun(suite, why);

  const sound = run.tests.filter(({ status }) => status === "passed");
  const failed = run.tests.filter(hasFailed);
  const touched = new Set(failed.flatMap(({ reached }) => reached));
  const doubted = targets.filter((target) =>
    blind ? failed.length > 0 : idsOf(target).some((id) => touched.has(id)),
  );
  const head = { session, targets, run, sound, doubtful: new Set(doubted.map(({ path }) => path)) };

  if (wentWrong(run)) await sortFailures(suite, head, scope);
  if (blind && sound.length > 0) await findLoaded(suite, head);
  await requireCanary(suite, head);
  return head;
}
