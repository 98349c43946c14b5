import { lstatSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { skipReason } from "../../core/platform/diffs/paths.ts";
import { counted } from "../../core/platform/wording.ts";
import { changedCodeFinder, placesIn, roleOf, touchedPaths } from "../../core/proof/files.ts";
import { matchChecks } from "../../core/proof/matching.ts";
import { type Breakage, breakagesOf, inTurns } from "../../core/proof/reports/breakage.ts";
import { type ChangedFile, type Probe, trialOf } from "../../core/proof/reports/probe.ts";
import type { FileCoverage } from "../../core/proof/reports/report.ts";
import type { Bench } from "./bench.ts";
import { type Invocation, type Narrower, narrowerFor } from "./selectors.ts";
import type { Worktree } from "./worktree.ts";

const mutantsTried = 200;
const narrowedAtMost = 200;
/** Every pass under every breakage would swell the report of a large suite. */
const passesKept = 1000;
const shortestTimeoutMs = 10_000;
/** Coverage may use this much of what is left, so that there is always time for breakages. */
const coverageShare = 0.3;

export interface Plan {
  test: string;
  alone: string | undefined;
  checks: string[];
  budgetMs: number;
  say(line: string): void;
}

/** Tries the head's passing tests against other code, and writes what it finds into the probe. */
export class Prober {
  readonly #probe: Probe;
  readonly #plan: Plan;
  readonly #bench: Bench;
  readonly #worktree: Worktree;
  readonly #endsAt: number;
  /** The tests of each named check. With none named, each changed test stands for one. */
  readonly #groups: number[][];
  readonly #wanted: number[];
  readonly #narrower: Narrower | null;
  #invocation: Invocation;
  #usualMs: number;

  constructor(probe: Probe, plan: Plan, bench: Bench, worktree: Worktree, headMs: number) {
    this.#probe = probe;
    this.#plan = plan;
    this.#bench = bench;
    this.#worktree = worktree;
    this.#endsAt = performance.now() + plan.budgetMs;
    this.#groups = this.#chooseGroups();
    this.#wanted = [...new Set(this.#groups.flat())];
    this.#narrower = narrowerFor(plan.test, probe.tests, plan.alone);
    this.#invocation = { command: plan.test };
    this.#usualMs = headMs;
  }

  async run(): Promise<void> {
    const { changed, unfinished } = this.#probe;
    const code = changed.filter(({ path }) => roleOf(path) === "code" || roleOf(path) === "prose");
    if (this.#wanted.length === 0)
      unfinished.push("No named check passed at the head, so none was tried further.");
    else if (code.length === 0) unfinished.push("The change touches only tests and their harness.");
    if (unfinished.length > 0) return;

    await this.#narrow();
    await this.#tryBase(code);
    await this.#measure();
    await this.#tryBreakages(code);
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

  #select(narrower: Narrower, places: number[], coverage: string | null): Invocation {
    const all = this.#probe.tests;
    return narrower(this.#plan.test, {
      wanted: places.flatMap((place) => all[place] ?? []),
      all,
      coverage,
    });
  }

  get #timeoutMs(): number {
    return Math.max(shortestTimeoutMs, this.#usualMs * 5);
  }

  #hasTime(until = this.#endsAt): boolean {
    return performance.now() + this.#usualMs < until;
  }

  /** The narrower command is used only if the wanted tests pass under it, as they did in the whole run. */
  async #narrow(): Promise<void> {
    const count = this.#wanted.length;
    if (!this.#narrower || count > narrowedAtMost || count === this.#probe.tests.length) return;

    const invocation = this.#select(this.#narrower, this.#wanted, null);
    const run = await this.#bench.run(invocation, this.#timeoutMs);
    const passed = new Set(trialOf(this.#probe.tests, this.#wanted, run).passed);
    if (!this.#wanted.every((place) => passed.has(place)))
      return this.#plan.say("The checks do not pass alone, so each trial runs every test.");
    this.#invocation = invocation;
    this.#usualMs = run.durationMs;
  }

  async #tryBase(code: ChangedFile[]): Promise<void> {
    const probe = this.#probe;
    const paths = touchedPaths(code);
    this.#plan.say("Running the head's tests on the base's code.");

    this.#worktree.restore(probe.base, paths);
    probe.before = trialOf(
      probe.tests,
      this.#wanted,
      await this.#bench.run(this.#invocation, this.#timeoutMs),
    );
    this.#worktree.restore(probe.head, paths);
  }

  async #coverageOf(
    narrower: Narrower,
    places: number[],
  ): Promise<{ tests: number[]; files: FileCoverage[] } | null> {
    const run = await this.#bench.run(
      this.#select(narrower, places, this.#bench.coveragePath),
      this.#timeoutMs * 2,
    );
    const { passed, failed } = trialOf(this.#probe.tests, places, run);
    const find = changedCodeFinder(this.#probe.changed);
    const files = this.#bench.coverage()?.filter(({ path }) => find(path));
    return files ? { tests: [...passed, ...failed], files } : null;
  }

  /** Lines that run when no test does are only being loaded, and count for no check. */
  async #measure(): Promise<void> {
    const narrower = this.#narrower;
    const until = performance.now() + (this.#endsAt - performance.now()) * coverageShare;
    if (!narrower || !this.#hasTime(until)) return;

    this.#plan.say("Running each check alone under coverage.");
    const loading = await this.#coverageOf(narrower, []);
    if (!loading || loading.tests.length > 0)
      return this.#plan.say("The tool wrote no coverage for single tests.");
    const loaded = new Map(loading.files.map(({ path, hit }) => [path, new Set(hit)]));

    for (const group of this.#groups) {
      const measured =
        group.length <= narrowedAtMost &&
        this.#hasTime(until) &&
        (await this.#coverageOf(narrower, group));
      if (!measured) continue;
      const files = measured.files.map((file) => ({
        ...file,
        hit: file.hit.filter((line) => !loaded.get(file.path)?.has(line)),
      }));
      this.#probe.coverage.push({ tests: measured.tests, files });
    }
  }

  /** Text is handled as Latin-1, which keeps every byte of any encoding as it was. */
  #breakagesIn({ path, oldPath, status, additions, deletions }: ChangedFile): Breakage[][] {
    const { root } = this.#worktree;
    const plain = lstatSync(join(root, path), { throwIfNoEntry: false })?.isFile();
    if (!plain || roleOf(path) !== "code" || skipReason(path) || additions + deletions === 0)
      return [];

    const shown =
      status === "added"
        ? null
        : execaSync("git", ["cat-file", "--filters", `${this.#probe.base}:${oldPath}`], {
            cwd: root,
            encoding: "latin1",
            stripFinalNewline: false,
          });
    return breakagesOf(path, shown?.stdout ?? null, readFileSync(join(root, path), "latin1"));
  }

  async #tryBreakages(code: ChangedFile[]): Promise<void> {
    const { tests, mutants, unfinished } = this.#probe;
    const breakages = inTurns(code.flatMap((file) => this.#breakagesIn(file)));
    this.#plan.say(`Trying ${counted(breakages.length, "breakage")} of the changed lines.`);

    const wanted = new Set(this.#wanted);
    for (const { path, line, change, text } of breakages.slice(0, mutantsTried)) {
      if (!this.#hasTime()) break;
      const file = join(this.#worktree.root, path);
      const sound = readFileSync(file);

      writeFileSync(file, text(), "latin1");
      const run = await this.#bench.run(
        this.#invocation,
        Math.min(this.#timeoutMs, this.#endsAt - performance.now()),
      );
      writeFileSync(file, sound);

      // A test that asserts nothing can still be crashed, so here only a failed assertion counts.
      const outcome = trialOf(tests, this.#wanted, run, ({ cause }) => cause === "assertion");
      const passed = outcome.passed
        .toSorted((a, b) => +wanted.has(b) - +wanted.has(a))
        .slice(0, passesKept);
      mutants.push({
        path,
        line,
        change: Buffer.from(change, "latin1").toString(),
        outcome: { ...outcome, passed },
      });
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
