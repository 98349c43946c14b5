import { setMaxListeners } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { hasFailed } from "../../../../core/proof/reports/report.ts";
import type { Run, RunRequest, Session, Site, TestResult } from "../tool.ts";
import { tail } from "./process.ts";
import type { Listed, Project, Suite, Trial, Verdict } from "./suite.ts";

/** What a suite may spend on starting processes, to learn which of its tests reach what. */
const startBudgetMs = 4000;

/** Keeps a command line within what every system takes. */
const namesPerProcess = 300;

/** So many processes' tests are first run in one, in case none of them reaches the change. */
const screenedTogether = 8;

const limit = pLimit(availableParallelism());

type Results = Pick<Run, "tests" | "timedOut">;

function inGroups<Item>(tests: Item[], size: number): Item[][] {
  const length = Math.ceil(tests.length / size);
  return Array.from({ length }, (_, index) => tests.slice(index * size, (index + 1) * size));
}

/** Runs tests in one process, and goes on in another after a test that ends its process. */
async function runTogether(suite: Suite, tests: Listed[], trial: Trial): Promise<Results> {
  const results: TestResult[] = [];
  for (let left = tests; left.length > 0; ) {
    const batch = left === suite.tests ? left : left.slice(0, namesPerProcess);
    const timeoutMs = trial.timeoutMs + 3 * suite.startMs;
    const outcome = await limit(() => suite.execute(batch, { ...trial, timeoutMs }));
    const { verdicts, reached, timedOut } = outcome;

    const unended = outcome.last !== undefined && !verdicts.has(outcome.last);
    if (!outcome.ok && !timedOut && (unended || ![...verdicts.values()].some(hasFailed))) {
      const message = tail(outcome.output) || "The test process ended early.";
      const crash: Verdict = { status: "failed", cause: "exception", message };
      const blamed = batch.filter(({ name }) => name === outcome.last);
      for (const { name } of blamed.length > 0 ? blamed : batch) verdicts.set(name, crash);
    }

    // A suite's own set-up may choose to run nothing.
    const skipped: Verdict | undefined = outcome.ok ? { status: "skipped" } : undefined;
    const durationMs = outcome.durationMs / batch.length;
    const ended = batch.flatMap((test) => {
      const verdict = verdicts.get(test.name) ?? skipped;
      return verdict ? [{ ...test, ...verdict, durationMs, reached }] : [];
    });
    results.push(...ended);
    if (timedOut) return { tests: results, timedOut };
    if (ended.length === 0 || (trial.broken !== undefined && ended.some(hasFailed))) break;

    const done = new Set(ended.map(({ id }) => id));
    left = left.filter(({ id }) => !done.has(id));
  }
  return { tests: results, timedOut: false };
}

function joined(parts: Results[]): Results {
  return {
    tests: parts.flatMap((part) => part.tests),
    timedOut: parts.some((part) => part.timedOut),
  };
}

/** Runs each group in a process. Most reach no point, which one process can show for several. */
async function runGroups(suite: Suite, groups: Listed[][], trial: Trial): Promise<Results> {
  const isQuiet = (test: TestResult): boolean =>
    !hasFailed(test) && test.reached.every((id) => suite.reachedAtStart?.includes(id));
  // Screening stops once it has cost more than it has saved.
  let savedMs = groups.length > 2 * screenedTogether ? screenedTogether * suite.startMs : 0;

  const crowds = inGroups(groups, screenedTogether);
  const parts = await pLimit(availableParallelism()).map(crowds, async (crowd) => {
    if (savedMs > 0 && crowd.length > 1) {
      const together = await runTogether(suite, crowd.flat(), trial);
      if (together.timedOut || together.tests.every(isQuiet)) {
        savedMs += (crowd.length - 1) * suite.startMs;
        return [together];
      }
      savedMs -= together.tests.reduce((sum, { durationMs }) => sum + durationMs, 0);
    }
    return Promise.all(crowd.map((group) => runTogether(suite, group, trial)));
  });
  return joined(parts.flat());
}

/**
 * Learns what each test reaches by giving it a process of its own, so that a value which is worked
 * out once and kept is credited to every test that uses it. Where processes are dear, neighbours
 * share one, and each is credited with all that it reached.
 */
async function runApart(
  suite: Suite,
  tests: Listed[],
  trial: Trial,
  dependent: Set<string>,
): Promise<Results> {
  const processes = Math.max(1, Math.floor(startBudgetMs / suite.startMs));
  const groups = inGroups(tests, Math.ceil(tests.length / processes));
  if (groups.length === 1 && tests.length === suite.tests.length)
    return runTogether(suite, suite.tests, trial);

  const apart = await runGroups(suite, groups, trial);
  if (apart.timedOut || !apart.tests.some(hasFailed)) return apart;

  // A test that needs an earlier one to have run is no failure under the project's own command.
  const whole = await runTogether(suite, suite.tests, { ...trial, fresh: true });
  const passes = new Map(whole.tests.filter((test) => !hasFailed(test)).map((t) => [t.id, t]));
  for (const [index, test] of apart.tests.entries()) {
    const pass = passes.get(test.id);
    if (!pass || !hasFailed(test)) continue;

    const own = tests.filter(({ id }) => id === test.id);
    const failsAlone = (await runTogether(suite, own, trial)).tests.some(hasFailed);
    if (failsAlone) dependent.add(test.id);
    apart.tests[index] = failsAlone ? pass : { ...pass, reached: test.reached, retried: true };
  }
  return apart;
}

function selector(select: RunRequest["select"]): (test: Listed) => boolean {
  if (select === "all" || "relatedTo" in select) return () => true;
  if ("files" in select) return (test) => select.files.includes(test.file);
  const ids = new Set(select.tests.map(({ id }) => id));
  return (test) => ids.has(test.id);
}

/** A session over test programs that are compiled once, and then only run. */
export async function openCompiled(
  given: Site,
  openProject: (site: Site, scratch: string) => Promise<Project>,
): Promise<Session> {
  const closing = new AbortController();
  const site = { ...given, signal: AbortSignal.any([given.signal, closing.signal]) };
  setMaxListeners(0, site.signal);
  const scratch = mkdtempSync(join(tmpdir(), "assay-tests-"));
  const sweep = (): void => {
    given.signal.removeEventListener("abort", sweep);
    closing.abort();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  };
  given.signal.addEventListener("abort", sweep);
  const project = await openProject(site, scratch).catch((error) => {
    sweep();
    throw error;
  });

  /** Tests that pass only after others of their suite. */
  const dependent = new Set<string>();

  async function runSuite(suite: Suite, tests: Listed[], request: RunRequest): Promise<Results> {
    const { select, broken } = request;
    const named = select !== "all" && "tests" in select;
    if (site.wired.length > 0 && broken === undefined && !named)
      return runApart(suite, tests, request, dependent);

    if (!tests.some(({ id }) => dependent.has(id)))
      return runTogether(suite, tests.length === suite.tests.length ? suite.tests : tests, request);

    const results = await runTogether(suite, suite.tests, { ...request, fresh: true });
    const wanted = selector(select);
    const failed = broken !== undefined && results.tests.some(hasFailed);
    return {
      ...results,
      tests: results.tests.filter((t) => wanted(t) || (failed && hasFailed(t))),
    };
  }

  async function run(request: RunRequest): Promise<Run> {
    const built = await project.build(request.select);
    const wanted = selector(request.select);
    const chosen = built
      .flatMap(({ suites }) => suites)
      .map((suite) => ({ suite, tests: suite.tests.filter(wanted) }))
      .filter(({ tests }) => tests.length > 0)
      .sort((one, other) => one.suite.startMs - other.suite.startMs);

    const parts: Results[] = [];
    if (request.broken === undefined) {
      parts.push(...(await Promise.all(chosen.map((c) => runSuite(c.suite, c.tests, request)))));
    } else {
      for (const { suite, tests } of chosen) {
        const part = await runSuite(suite, tests, request);
        parts.push(part);
        if (part.timedOut || part.tests.some(hasFailed)) break;
      }
    }

    const results = joined(parts);
    const file = results.tests[0]?.file;
    const inBuild = project.reachedInBuild ?? [];
    return {
      ...results,
      reachedOnLoad: file && inBuild.length > 0 ? { [file]: inBuild } : {},
      unloaded: built.flatMap(({ unloaded }) => unloaded),
      fault: null,
    };
  }

  return { dropped: project.dropped, run, close: async () => sweep() };
}
