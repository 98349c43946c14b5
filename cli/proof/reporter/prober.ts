import { counted, shorten } from "../../../core/platform/wording.ts";
import type { Break } from "../../../core/proof/breaks/break.ts";
import { placesIn, roleOf, touchedPaths } from "../../../core/proof/files.ts";
import { matchChecks, patternFor, titleOf } from "../../../core/proof/matching.ts";
import { placeReported } from "../../../core/proof/reported-paths.ts";
import { type Probe, type Trial, trialOf } from "../../../core/proof/reports/probe.ts";
import type { FileCoverage } from "../../../core/proof/reports/report.ts";
import { type Bench, commandRunner, type Invocation, withBreak } from "../command.ts";
import { type Setting, Suite } from "../engine/suite.ts";
import { diffOf, type Target, wireCopy } from "../engine/wiring.ts";
import type { Copy } from "../scratch.ts";
import { WarmTests } from "./warm.ts";

const mutantsTried = 200;
const narrowedAtMost = 200;
/** Every pass under every breakage would swell the report of a large suite. */
const passesKept = 1000;
const shortestTimeoutMs = 10_000;
/** Coverage may use this much of what is left, so that there is always time for breakages. */
const coverageShare = 0.3;
const noTest = "assay_selects_no_test";

export interface Plan {
  setting: Setting;
  copy: Copy;
  bench: Bench;
  test: string;
  alone: string | undefined;
  checks: string[];
}

/** One from each line in turn, so that a short budget still reaches them all. */
function inTurns(targets: Target[]): { target: Target; fault: Break }[] {
  const ranked = targets.flatMap((target) =>
    [...Map.groupBy(target.breaks, ({ line }) => line).values()].flatMap((faults) =>
      faults.map((fault, rank) => ({ target, fault, rank })),
    ),
  );
  return ranked.sort((a, b) => a.rank - b.rank);
}

/** Tries the head's passing tests against other code, and writes what it finds into the probe. */
export class Prober {
  readonly #probe: Probe;
  readonly #plan: Plan;
  readonly #endsAt: number;
  /** The tests of each named check. With none named, each changed test stands for one. */
  readonly #groups: number[][];
  readonly #wanted: number[];
  #invocation: Invocation;
  #usualMs: number;

  constructor(probe: Probe, plan: Plan, headMs: number) {
    this.#probe = probe;
    this.#plan = plan;
    this.#endsAt = performance.now() + plan.setting.budgetMs;
    this.#groups = this.#chooseGroups();
    this.#wanted = [...new Set(this.#groups.flat())];
    this.#invocation = { command: plan.test };
    this.#usualMs = headMs;
  }

  async run(): Promise<void> {
    const { changed, unfinished, tests } = this.#probe;
    const { setting, alone, checks } = this.#plan;
    const code = changed.filter(({ path }) => roleOf(path) === "code" || roleOf(path) === "prose");
    if (this.#wanted.length === 0)
      unfinished.push("No named check passed at the head, so none was tried further.");
    else if (code.length === 0) unfinished.push("The change touches only tests and their harness.");
    if (unfinished.length > 0) return;

    await this.#narrow();
    await this.#tryBase(touchedPaths(code));
    const warm =
      !alone &&
      this.#hasTime() &&
      (await WarmTests.open(setting, tests, this.#wanted, this.#plan.test));
    if (!warm) return this.#tryWithCommand();

    try {
      this.#probe.coverage = this.#groups.map((tests) => ({ tests, files: warm.coverage(tests) }));
      // A test that passes on the base may not speak for the others of its check.
      const onBase = new Set(this.#probe.before?.passed);
      const parts = this.#groups.flatMap((group) => [
        ...Map.groupBy(group, (place) => onBase.has(place)).values(),
      ]);
      await this.#tryBreakages(warm.targets, (target, fault) =>
        warm.trial(target, fault, parts, { named: checks.length > 0, onBase }),
      );
    } finally {
      await warm.close();
    }
  }

  #chooseGroups(): number[][] {
    const { tests, changed } = this.#probe;
    const passing = (places: number[]): number[] =>
      places.filter((place) => tests[place]?.status === "passed");
    const { checks } = this.#plan;
    if (checks.length > 0)
      return matchChecks(checks, tests)
        .map(passing)
        .filter((group) => group.length > 0);

    const files = changed.map(({ path }) => path).filter((path) => roleOf(path) === "test");
    const written = passing(placesIn(files, tests).flat());
    return (written.length > 0 ? [...new Set(written)] : passing([...tests.keys()])).map(
      (place) => [place],
    );
  }

  /** The person's own command for a few tests. Names travel only in variables. */
  #select(command: string, places: number[], coverage = ""): Invocation {
    const wanted = places.flatMap((place) => this.#probe.tests[place] ?? []);
    const titles = wanted.map((test) => patternFor(titleOf(test)));
    const env = {
      ASSAY_TEST_PATTERN: `^(${[...new Set(titles)].join("|") || noTest})$`,
      ASSAY_TEST_NAMES: wanted.map(({ name }) => name).join("\n") || noTest,
      ASSAY_COVERAGE: coverage,
    };
    return { command, env };
  }

  get #timeoutMs(): number {
    return Math.max(shortestTimeoutMs, this.#usualMs * 5);
  }

  #hasTime(until = this.#endsAt): boolean {
    return performance.now() + this.#usualMs < until;
  }

  /** The narrower command is used only if the wanted tests pass under it, as they did in the whole run. */
  async #narrow(): Promise<void> {
    const { alone, bench, setting } = this.#plan;
    const count = this.#wanted.length;
    if (!alone || count > narrowedAtMost || count === this.#probe.tests.length) return;

    const invocation = this.#select(alone, this.#wanted);
    const run = await bench.run(invocation, this.#timeoutMs);
    const passed = new Set(trialOf(this.#probe.tests, this.#wanted, run).passed);
    if (!this.#wanted.every((place) => passed.has(place)))
      return setting.say("The checks do not pass alone, so each trial runs every test.");
    this.#invocation = invocation;
    this.#usualMs = run.durationMs;
  }

  async #tryBase(paths: string[]): Promise<void> {
    const probe = this.#probe;
    const { setting, copy, bench } = this.#plan;
    setting.say("Running the head's tests on the base's code.");

    await copy.restore(probe.base, paths);
    const run = await bench.run(this.#invocation, this.#timeoutMs);
    probe.before = trialOf(probe.tests, this.#wanted, run);
    await copy.restore(probe.head, paths);
  }

  async #coverageOf(
    alone: string,
    places: number[],
  ): Promise<{ tests: number[]; files: FileCoverage[] } | null> {
    const { bench } = this.#plan;
    const run = await bench.run(
      this.#select(alone, places, bench.coveragePath),
      this.#timeoutMs * 2,
    );
    const { passed, failed } = trialOf(this.#probe.tests, places, run);
    const covered = bench.coverage();
    const placed = placeReported(
      covered?.map(({ path }) => path) ?? [],
      this.#probe.changed.map(({ path }) => path).filter((path) => roleOf(path) === "code"),
    );
    const files = covered?.filter(({ path }) => placed.has(path));
    return files ? { tests: [...passed, ...failed], files } : null;
  }

  /** Lines that run when no test does are only being loaded, and count for no check. */
  async #measure(): Promise<void> {
    const { alone, setting } = this.#plan;
    const until = performance.now() + (this.#endsAt - performance.now()) * coverageShare;
    if (!alone || !this.#hasTime(until)) return;

    setting.say("Running each check alone under coverage.");
    const loading = await this.#coverageOf(alone, []);
    if (!loading || loading.tests.length > 0)
      return setting.say("The tool wrote no coverage for single tests.");
    const loaded = new Map(loading.files.map(({ path, hit }) => [path, new Set(hit)]));

    for (const group of this.#groups) {
      const measured =
        group.length <= narrowedAtMost &&
        this.#hasTime(until) &&
        (await this.#coverageOf(alone, group));
      if (!measured) continue;
      const files = measured.files.map((file) => ({
        ...file,
        hit: file.hit.filter((line) => !loaded.get(file.path)?.has(line)),
      }));
      this.#probe.coverage.push({ tests: measured.tests, files });
    }
  }

  async #tryWithCommand(): Promise<void> {
    const { setting, copy, bench, test } = this.#plan;
    const { scratch, files } = setting.change;
    await this.#measure();

    const suite = new Suite(setting, { folder: "", tool: commandRunner(scratch, { test }), files });
    await this.#tryBreakages(await wireCopy(suite, copy), async ({ plain }, fault) => {
      const timeoutMs = Math.min(this.#timeoutMs, this.#endsAt - performance.now());
      const run = await withBreak(copy, plain, fault, () => bench.run(this.#invocation, timeoutMs));
      // A test that asserts nothing can still be crashed, so here only a failed assertion counts.
      return trialOf(this.#probe.tests, this.#wanted, run, ({ cause }) => cause === "assertion");
    });
  }

  async #tryBreakages(
    targets: Target[],
    trial: (target: Target, fault: Break) => Promise<Trial>,
  ): Promise<void> {
    const { mutants, unfinished } = this.#probe;
    const { say, count } = this.#plan.setting;
    const breakages = inTurns(targets);
    say(`Trying ${counted(breakages.length, "breakage")} of the changed lines.`);

    const wanted = new Set(this.#wanted);
    const chosen = breakages.slice(0, mutantsTried);
    for (const { target, fault } of chosen) {
      if (!this.#hasTime()) break;
      const outcome = await trial(target, fault);
      const passed = outcome.passed
        .toSorted((a, b) => +wanted.has(b) - +wanted.has(a))
        .slice(0, passesKept);
      const { after } = diffOf(target, fault);
      const change = after ? `changed to ${shorten(after, 100)}` : "removed";
      mutants.push({ path: fault.path, line: fault.line, change, outcome: { ...outcome, passed } });
      count(mutants.length, chosen.length);
    }

    const untried = breakages.length - mutants.length;
    if (untried > 0)
      unfinished.push(
        `${untried} of ${counted(breakages.length, "breakage")} went untried within the budget.`,
      );
    if (breakages.length === 0)
      unfinished.push("The reporter found no way to break the changed lines.");
  }
}
