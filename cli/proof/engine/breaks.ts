import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { digestOf } from "../../../core/platform/digest.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import { counted } from "../../../core/platform/wording.ts";
import type { Break, Watch } from "../../../core/proof/breaks/break.ts";
import { dialects } from "../../../core/proof/breaks/wire.ts";
import { hasFailed } from "../../../core/proof/reports/report.ts";
import { languageOf } from "../packages.ts";
import type { TestResult } from "../tools/tool.ts";
import { type Head, pointsReached } from "./head.ts";
import type { Suite } from "./suite.ts";
import type { Outcome, Trials } from "./trials.ts";
import { diffOf, type Target } from "./wiring.ts";

export interface Tried {
  target: Target;
  fault: Break;
  outcome: Outcome;
  remembered?: boolean;
}

export type Sign = (test: TestResult) => string;

const inDoubt = "A test that fails or does not load may cover it, so its gaps are not reported.";
const maybeUnbuilt =
  "Some changed code is built only with a feature, tag or platform that this run may lack. No test ran it here.";
const steadyingRounds = 3;

/** A break is known by its text and its neighbours', so that an edit above it changes nothing. */
export function identityOf({ path, plain }: Target, { start, end, replacement }: Break): unknown[] {
  const lead = plain.slice(plain.slice(0, start).lastIndexOf("\n") + 1, end);
  return [path, lead, replacement, plain.slice(0, start).split(lead).length];
}

/** A file that a build may leave out, and that no test reached, is taken to be unbuilt throughout. */
async function withOptionalFile(
  suite: Suite,
  target: Target,
  reached: Set<number>,
): Promise<Target> {
  const { path, language, watches } = target;
  if (watches.some(({ id }) => reached.has(id))) return target;

  const optional = await dialects[language].isOptionalFile?.(path, (other) =>
    suite.text("head", other),
  );
  return optional ? { ...target, optional: [{ line: 1, endLine: Infinity }] } : target;
}

/** Neighbouring statements that no test runs make one finding. Returns the lines that they span. */
function findUntested(suite: Suite, head: Head, target: Target, reached: Set<number>): Watch[] {
  const { path, file } = target;
  const watches = target.watches.filter(({ id }) => !head.session.dropped.has(id));
  const stretches: Watch[] = [];
  let open: Watch | undefined;
  for (const watch of watches.toSorted((a, b) => a.line - b.line)) {
    if (reached.has(watch.id)) open = undefined;
    else if (open && watch.line <= open.endLine + 3)
      open.endLine = Math.max(open.endLine, watch.endLine);
    else {
      open = { ...watch };
      stretches.push(open);
    }
  }

  const within = (line: number) => (one: Pick<Watch, "line" | "endLine">) =>
    one.line <= line && line <= one.endLine;
  const run = watches.filter(({ id }) => reached.has(id));
  const linesRun = file.lines.filter((n) => run.some(within(n)) && !stretches.some(within(n)));
  if (!suite.tool.blind) suite.notes.proved.linesRun += linesRun.length;

  if (head.doubtful.has(path)) return stretches;
  const unbuilt = target.optional?.filter((span) => !run.some(({ line }) => within(line)(span)));
  const isUnbuilt = (stretch: Watch) => unbuilt?.some(within(stretch.line));
  if (stretches.some(isUnbuilt)) suite.leave(path, maybeUnbuilt);
  for (const stretch of stretches.filter((one) => !isUnbuilt(one))) {
    const lines = file.lines.filter((line) => within(line)(stretch));
    const [line = stretch.line] = lines;
    const whose = suite.folder ? ` of ${suite.folder}` : "";
    const partly = run.some((one) => one.line === line) ? "part of " : "";
    const what = lines.length > 1 ? `these ${lines.length} changed lines` : `${partly}this line`;
    const text = target.plain.split("\n")[line - 1] ?? "";
    suite.find({
      kind: "untested_line",
      path,
      line,
      endLine: lines.length > 1 ? lines.at(-1) : undefined,
      message: `No test${whose} runs ${what}.`,
      code: suite.quote(text),
      again: {
        first: partly
          ? "put a crash in the branch that this line's condition guards"
          : "put a crash there",
        command: suite.command(),
      },
    });
  }
  return stretches;
}

/** Tries each changed line's breaks, and stops at the first that goes unnoticed. */
export async function tryBreaks(
  suite: Suite,
  head: Head,
  trials: Trials,
  sign: Sign,
): Promise<Tried[]> {
  const { memory, say } = suite.setting;
  const reached = pointsReached(head.run);
  const byId = new Map(head.sound.map((test) => [test.id, test]));

  const targets = await Promise.all(
    head.targets.map((one) => withOptionalFile(suite, one, reached)),
  );
  const lines = targets.flatMap((target) => {
    const untested = findUntested(suite, head, target, reached);
    if (head.doubtful.has(target.path)) suite.leave(target.path, inDoubt);
    if (!languageOf(target.path) && !target.breaks.some(({ id }) => reached.has(id))) {
      suite.leave(target.path, "The tests do not load it.");
      return [];
    }
    const open = target.breaks.filter(
      ({ id, line }) =>
        !head.session.dropped.has(id) &&
        !untested.some((one) => one.line <= line && line <= one.endLine),
    );
    return [...Map.groupBy(open, ({ line }) => line).values()].map((faults) => ({
      target,
      faults,
    }));
  });
  if (lines.length > 0) say(`Breaking ${counted(lines.length, "changed line")}.`);

  // A noticed break stays so while the test that noticed it is the same. Any other rests on them all.
  const keyOf = ({ target, fault }: Omit<Tried, "outcome">) => [
    suite.command(),
    identityOf(target, fault),
  ];
  const footingOf = (fault: Break, outcome: Outcome): string => {
    if (outcome.verdict !== "noticed" || outcome.by === null)
      return digestOf(trials.reaching(fault).map(sign).sort());
    const test = byId.get(outcome.by);
    return test && !trials.unsteady.has(test.id) ? sign(test) : "";
  };

  const tryBreak = async (target: Target, fault: Break): Promise<Tried> => {
    if (trials.reaching(fault).length === 0) {
      const outcome: Outcome = reached.has(fault.id)
        ? { verdict: "untried", why: "Only tests that fail or are flaky reach some of its breaks." }
        : { verdict: "unnoticed" };
      return { target, fault, outcome };
    }
    const known = memory.recall<{ outcome: Outcome; footing: string }>(keyOf({ target, fault }));
    if (known && known.footing === footingOf(fault, known.outcome))
      return { target, fault, outcome: known.outcome, remembered: true };
    return { target, fault, outcome: await trials.attemptSurely(fault) };
  };

  const results = new Map<(typeof lines)[number], Tried[]>();
  const tryLine = async (line: (typeof lines)[number]): Promise<void> => {
    const tried: Tried[] = [];
    for (const fault of line.faults) {
      tried.push(await tryBreak(line.target, fault));
      if (tried.at(-1)?.outcome.verdict === "unnoticed") break;
    }
    results.set(line, tried);
    suite.setting.count(results.size, lines.length);
  };

  // A test that fails in this company with no break on has noticed nothing, so its lines are tried again.
  const limit = pLimit(suite.tool.blind ? 1 : availableParallelism() * 2);
  const noticers = (line: (typeof lines)[number]): string[] =>
    (results.get(line) ?? []).flatMap(({ outcome, remembered }) =>
      outcome.verdict === "noticed" && outcome.by !== null && !remembered ? outcome.by : [],
    );
  let open = lines;
  for (let round = 0; round < steadyingRounds && open.length > 0; round += 1) {
    await limit.map(open, tryLine);
    const tests = [...new Set(open.flatMap(noticers))].flatMap((id) => byId.get(id) ?? []);
    const control = tests.length > 0 ? await trials.run(tests, undefined, false) : null;
    for (const test of control?.tests.filter(hasFailed) ?? []) {
      if (!byId.has(test.id) || trials.unsteady.has(test.id)) continue;
      trials.unsteady.add(test.id);
      suite.notes.flaky.push(await suite.place("head", test));
    }
    open = open.filter((line) => noticers(line).some((id) => trials.unsteady.has(id)));
  }
  for (const line of open) {
    results.delete(line);
    suite.leave(line.target.path, "The tests that reach some of its lines are flaky.");
  }

  const all = [...results.values()].flat();
  const unsure = new Set([...trials.unsteady].flatMap((id) => byId.get(id)?.reached ?? []));
  for (const tried of all) {
    const { target, fault, outcome } = tried;
    if (outcome.verdict === "untried") suite.leave(target.path, outcome.why);
    else memory.keep(keyOf(tried), { outcome, footing: footingOf(fault, outcome) });

    if (tried.remembered) suite.notes.proved.remembered += 1;
    if (outcome.verdict === "noticed") suite.notes.proved.breaksNoticed += 1;
    if (outcome.verdict !== "unnoticed" || head.doubtful.has(target.path)) continue;
    if (unsure.has(fault.id)) suite.leave(target.path, inDoubt);
    else findUnnoticed(suite, tried, trials.reaching(fault));
  }
  return all;
}

function findUnnoticed(suite: Suite, { target, fault }: Tried, tests: TestResult[]): void {
  const { before, after } = diffOf(target, fault);
  const those =
    tests.length === 1
      ? "The one test that runs it passes"
      : `The ${tests.length} tests that run it pass`;
  const passing = suite.tool.blind ? "The tests pass" : those;
  suite.find({
    kind: "unnoticed_break",
    path: fault.path,
    line: fault.line,
    message:
      tests.length > 0
        ? `${passing} with this line broken.`
        : "No test gets as far as this part of the line.",
    diff: { before: mask(before), after: mask(after) },
    again: { first: "make that edit", command: suite.command() },
  });
}
