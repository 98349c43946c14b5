import type { Break } from "../../../core/proof/breaks/break.ts";
import { placesIn, roleOf } from "../../../core/proof/files.ts";
import { labelOf, titleOf } from "../../../core/proof/matching.ts";
import type { Trial } from "../../../core/proof/reports/probe.ts";
import { type FileCoverage, hasFailed, type TestCase } from "../../../core/proof/reports/report.ts";
import { CliError } from "../../platform/terminal.ts";
import { type Head, runHead } from "../engine/head.ts";
import { scopeOf } from "../engine/scope.ts";
import { type Setting, Suite } from "../engine/suite.ts";
import { Trials } from "../engine/trials.ts";
import type { Target } from "../engine/wiring.ts";
import { bearsOnTests, languageOf, packagesOf } from "../packages.ts";
import type { TestResult } from "../tools/tool.ts";

/** A run stops at its first failure. With no check named, a break gets only so many runs. */
const runsPerBreak = 6;

interface WarmPackage {
  head: Head;
  trials: Trials;
  /** By their places in the report of the person's own command. */
  tests: Map<number, TestResult>;
}

const wordsOf = (test: TestCase): Set<string> => new Set(labelOf(test).match(/\w+/g));

/** A report and a tool spell a test's file and suites differently, but not its title. */
function matchTests(reported: TestCase[], places: number[], own: TestResult[]) {
  const files = [...new Set(own.map(({ file }) => file))];
  const held = new Map(placesIn(files, reported).map((some, at) => [files[at], new Set(some)]));
  const byTitle = Map.groupBy(own, titleOf);
  const taken = new Set<TestResult>();
  const found = new Map<number, TestResult>();

  for (const place of places) {
    const test = reported[place];
    if (!test) continue;
    const likeness = (one: TestResult): number =>
      (held.get(one.file)?.has(place) ? 1000 : 0) + wordsOf(one).intersection(wordsOf(test)).size;
    const [best] = (byTitle.get(titleOf(test)) ?? [])
      .filter((one) => !taken.has(one))
      .sort((a, b) => likeness(b) - likeness(a));
    if (!best) continue;
    taken.add(best);
    found.set(place, best);
  }
  return found;
}

/** The checks of a report, in the warm tools of `assay prove`. */
export class WarmTests {
  readonly #suites: Suite[] = [];
  readonly #packages: WarmPackage[] = [];
  /** Places of the tests that have noticed a break. */
  readonly #noticers = new Set<number>();

  /** Null unless the tools cover all the changed code, and every wanted test passes under them too. */
  static async open(setting: Setting, reported: TestCase[], wanted: number[], command: string) {
    const files = setting.change.files.filter(bearsOnTests);
    const code = files.filter(({ path }) => roleOf(path) === "code");
    const { packages, strays } = packagesOf(setting.installed, code, command);
    if (strays.length > 0 || !code.some(({ path }) => languageOf(path))) return null;

    const warm = new WarmTests();
    try {
      for (const one of packages) {
        const suite = new Suite(setting, one);
        warm.#suites.push(suite);
        const head = await runHead(suite, { ...(await scopeOf(suite)), wide: true });
        const tests = matchTests(reported, wanted, head.sound);
        if (suite.notes.faults.length === 0 && head.doubtful.size === 0)
          warm.#packages.push({ head, trials: new Trials(suite, head), tests });
      }
    } catch (error) {
      if (!(error instanceof CliError)) throw error;
    }
    const matched = wanted.every((place) => warm.#packages.some(({ tests }) => tests.has(place)));
    if (matched && warm.#packages.length === packages.length) return warm;
    await warm.close();
    return null;
  }

  get targets(): Target[] {
    return this.#packages.flatMap(({ head: { targets, session } }) =>
      targets.map((one) => ({
        ...one,
        breaks: one.breaks.filter(({ id }) => !session.dropped.has(id)),
      })),
    );
  }

  /** Lines that run as a module loads count for no check. */
  coverage(places: number[]): FileCoverage[] {
    return this.#packages.flatMap(({ head, trials, tests }) => {
      const reached = new Set(places.flatMap((place) => tests.get(place)?.reached ?? []));
      return head.targets.map(({ path, watches, file }) => {
        const lines = (hit: boolean): number[] =>
          watches
            .filter((watch) => !trials.onLoad(watch) && reached.has(watch.id) === hit)
            .flatMap((watch) => file.lines.find((line) => line >= watch.line) ?? []);
        return { path, hit: lines(true), missed: lines(false) };
      });
    });
  }

  /** Runs until each group has a test that noticed the break, or none left to run. */
  async trial(
    { path }: Target,
    fault: Break,
    groups: number[][],
    { named, onBase }: { named: boolean; onBase: Set<number> },
  ): Promise<Trial> {
    const trial: Trial = { passed: [], failed: [], broke: [], note: null };
    const warm = this.#packages.find(({ head }) => head.targets.some((one) => one.path === path));
    if (!warm) return trial;

    const reaching = new Set(warm.trials.reaching(fault));
    const open = new Map<number, TestResult>();
    for (const place of new Set(groups.flat())) {
      const test = warm.tests.get(place);
      if (test && reaching.has(test)) open.set(place, test);
      else if (test) trial.passed.push(place);
    }

    for (let runs = 0; open.size > 0 && (named || runs < runsPerBreak); runs += 1) {
      const unproved = [...open].filter(([place]) => !this.#noticers.has(place));
      // Tests that do not pass on the base have the most to show, and then those that have shown nothing.
      const telling = [...open].filter(([place]) => !onBase.has(place));
      const first = named ? undefined : [telling, unproved].find((some) => some.length > 0);
      const asked = first ?? [...open];
      const tests = asked.map(([, test]) => test);
      const run = await warm.trials.run(tests, fault.id, warm.trials.onLoad(fault));
      const results = new Map(run.tests.map((test) => [test.id, test]));
      const stopped = run.tests.some(
        (test) => hasFailed(test) && tests.some(({ id }) => id === test.id),
      );

      for (const [place, { id }] of asked) {
        const result = results.get(id);
        if (stopped && (!result || result.status === "skipped")) continue;
        open.delete(place);
        if (result?.status === "passed") trial.passed.push(place);
        else if (result?.cause === "assertion") trial.failed.push(place);
        else trial.broke.push(place);
      }
      for (const place of trial.failed) this.#noticers.add(place);
      const waiting = groups.filter(
        (group) => !group.some((place) => trial.failed.includes(place)),
      );
      const needed = new Set(waiting.flat());
      for (const place of open.keys()) if (!needed.has(place)) open.delete(place);
    }
    return trial;
  }

  async close(): Promise<void> {
    await Promise.all(this.#suites.map((suite) => suite.close()));
  }
}
