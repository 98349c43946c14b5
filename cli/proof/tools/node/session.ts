import { realpathSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { causeOf } from "../../../../core/proof/reports/failure.ts";
import { hasFailed } from "../../../../core/proof/reports/report.ts";
import { fieldsOf, git } from "../../../platform/git.ts";
import type { Run, RunRequest, Site } from "../tool.ts";
import type { Job, Outcome } from "./inside/messages.ts";
import type { Lane, Launch } from "./lane.ts";
import { Lanes } from "./lanes.ts";

const startingMs = 300_000;
const leastLoadingMs = 10_000;
const leastCalls = 1_000_000;
const slack = 20;
/** Imports do not show what such code runs. */
const startsOtherCode = "child_process|worker_threads|execa|tinyexec|cross-spawn|new Worker\\(";

type Trial = Run & Partial<Pick<Outcome, "load" | "met" | "whole">>;

const nothing = (): Run => ({
  tests: [],
  reachedOnLoad: {},
  unloaded: [],
  timedOut: false,
  fault: null,
});

const wentWrong = (run: Run) =>
  run.timedOut || run.fault !== null || run.unloaded.length > 0 || run.tests.some(hasFailed);

export function merged(runs: Run[]): Run {
  return {
    tests: runs.flatMap((run) => run.tests),
    reachedOnLoad: Object.assign({}, ...runs.map((run) => run.reachedOnLoad)),
    unloaded: runs.flatMap((run) => run.unloaded),
    timedOut: runs.some((run) => run.timedOut),
    fault: runs.find((run) => run.fault !== null)?.fault ?? null,
  };
}

/** A test tool for Node, held open. It takes every shortcut, and trusts no failure on one. */
export class NodeSession {
  readonly #site: Site;
  readonly #lanes: Lanes;
  /** All test files share one process, as they do under Mocha. */
  readonly #together: boolean;
  readonly #lists = new Map<string, Promise<string[]>>();
  /** What a test file took with no break on. */
  readonly #usual = new Map<string, { calls: number; ms: number }>();
  readonly #reachedOnLoad = new Set<number>();
  /** The least load on which a file's tests pass, where a warm one is not enough. */
  readonly #needs = new Map<string, Job["load"]>();
  /** Choices of tests that are known to pass by themselves, when newly loaded. */
  readonly #passOnLoad = new Set<string>();
  /** The file whose tests last noticed a break, which is the likeliest to notice the next. */
  #keenest = "";
  /** The tool runs all of a file's tests, whichever are asked for. */
  #runsWhole = false;

  constructor(launch: Launch, together: boolean) {
    this.#site = launch.site;
    this.#together = together;
    this.#lanes = new Lanes(launch, availableParallelism());
    launch.site.signal.addEventListener("abort", () => void this.close(), { once: true });
  }

  close(): Promise<void> {
    return this.#lanes.close();
  }

  /** Leaves out the files that `earlier` sessions have. */
  async run(request: RunRequest, earlier: NodeSession[]): Promise<Run> {
    try {
      const jobs = await this.#jobsFor(request, earlier);
      if (!request.broken) {
        const run = merged(
          await Promise.all(jobs.map((job) => this.#runPlain(job, request.timeoutMs))),
        );
        for (const test of run.tests.filter(hasFailed))
          test.cause = causeOf(test, test.message ?? "");
        return run;
      }

      const runs: Run[] = [];
      const keen = (job: Job) => Number(job.files.join() === this.#keenest);
      for (const job of jobs.sort((a, b) => keen(b) - keen(a))) {
        const run = await this.#runBroken(job, request.timeoutMs);
        runs.push(run);
        if (!wentWrong(run)) continue;
        this.#keenest = job.files.join();
        break;
      }
      return merged(runs);
    } catch (error) {
      this.#site.signal.throwIfAborted();
      return { ...nothing(), fault: (error as Error).message };
    }
  }

  /** The test files that the tool would run: all, or those that import these files. */
  list(relatedTo: string[] | null = null): Promise<string[]> {
    const listing =
      this.#lists.get(String(relatedTo)) ??
      this.#lanes.use("", async (lane) => {
        const reply = await lane().ask({ list: { relatedTo } }, startingMs);
        if ("files" in reply && reply.setsUp) this.#lanes.keepToOne();
        if ("files" in reply) return [...new Set(reply.files)];
        throw new Error(
          "fault" in reply ? reply.fault : "ended" in reply ? reply.ended : "It did not start.",
        );
      });
    this.#lists.set(String(relatedTo), listing);
    return listing;
  }

  async #relatedTo(paths: string[]): Promise<string[]> {
    const { checkout, root } = this.#site;
    const search = ["grep", "-zlE", "--untracked", startsOtherCode, "--", "*.[jt]s", "*.[cm][jt]s"];
    const [all, starters] = await Promise.all([
      this.list(),
      git(checkout, ...search).then(fieldsOf, () => []),
    ]);
    if (all.length <= 1) return all;

    const real = realpathSync.native(root);
    const related = await this.list([...paths, ...starters].map((path) => join(real, path)));
    // A file that nothing imports may be loaded by a setting, or by a name worked out as it runs.
    return related.length > 0 ? related : all;
  }

  async #jobsFor(
    { select, broken = 0, fresh }: RunRequest,
    earlier: NodeSession[],
  ): Promise<Job[]> {
    const all = await this.list();
    const tests = select !== "all" && "tests" in select ? select.tests : null;
    const named =
      select === "all"
        ? all
        : "relatedTo" in select
          ? await this.#relatedTo(select.relatedTo)
          : "files" in select
            ? select.files
            : select.tests.map((test) => test.file);

    const taken = await Promise.all(earlier.map((session) => session.list()));
    const known = new Set(all).difference(new Set(taken.flat()));
    const files = [...new Set(named)].filter((file) => known.has(file));
    const groups = this.#together ? [files] : files.map((file) => [file]);
    const again = fresh || this.#reachedOnLoad.has(broken) || (!broken && !tests);

    return groups
      .filter((group) => group.length > 0)
      .map((group) => {
        const calls = group.reduce((sum, file) => sum + (this.#usual.get(file)?.calls ?? 0), 0);
        return {
          files: group,
          tests: tests?.filter((test) => group.includes(test.file)).map((test) => test.id) ?? null,
          broken,
          load: this.#needs.get(group.join()) ?? (again ? "again" : "warm"),
          maxCalls: broken ? leastCalls + slack * calls : Number.MAX_SAFE_INTEGER,
        };
      });
  }

  #runPlain(job: Job, timeoutMs: number): Promise<Run> {
    return this.#lanes.use(job.files.join(), async (lane) => {
      const trial = await this.#try(lane, job, timeoutMs);
      if (!wentWrong(trial) || trial.load === "clean" || trial.timedOut) return trial;

      // What ran before it in this process may be the cause.
      const clean = await this.#try(lane, { ...job, load: "clean" }, timeoutMs);
      if (!wentWrong(clean)) this.#needs.set(job.files.join(), "clean");
      return clean;
    });
  }

  /** A failure counts if the same tests, run the same way, pass with no break on. */
  #runBroken(first: Job, timeoutMs: number): Promise<Run> {
    const files = first.files.join();
    return this.#lanes.use(files, async (lane) => {
      for (let job = first; ; ) {
        const trial = await this.#try(lane, job, timeoutMs);
        const warm = trial.load === "warm";
        if (!wentWrong(trial)) {
          if (!warm || trial.met) return trial;
          // Something remembered from an earlier run kept the tests away from the break.
          job = { ...job, load: "again" };
          continue;
        }
        if (trial.timedOut || (trial.load === "clean" && (trial.whole || !job.tests))) return trial;

        const tests = trial.unloaded.length > 0 ? [] : trial.tests.map((test) => test.id);
        const control = { ...job, tests, broken: 0, load: warm ? job.load : ("again" as const) };
        if (job.load === "clean") control.load = "clean";
        const key = JSON.stringify([files, tests, control.load]);
        if (this.#passOnLoad.has(key)) return trial;
        if (!wentWrong(await this.#try(lane, control, timeoutMs))) {
          if (!warm) this.#passOnLoad.add(key);
          return trial;
        }

        // The last resort is the whole file, as the tool itself would run it.
        if (job.load === "clean") {
          const whole = await this.#try(lane, { ...job, tests: null }, startingMs);
          const asked = whole.tests.filter((test) => first.tests?.includes(test.id) ?? true);
          return { ...whole, tests: asked };
        }
        job = { ...job, load: warm ? "again" : "clean" };
        if (!warm) this.#needs.set(files, "clean");
      }
    });
  }

  async #try(lane: () => Lane, job: Job, timeoutMs: number): Promise<Trial> {
    const usualMs = Math.max(...job.files.map((file) => this.#usual.get(file)?.ms ?? startingMs));
    const loadingMs = job.broken
      ? leastLoadingMs + 3 * (usualMs + this.#lanes.startMs)
      : startingMs + timeoutMs;
    const othersMs = this.#runsWhole ? 5 * (this.#usual.get(job.files.join())?.ms ?? 0) : 0;
    const startedAt = performance.now();

    const ask = () => lane().ask({ job }, loadingMs, timeoutMs + othersMs);
    let reply = await ask();
    if ("spent" in reply) reply = await ask();

    if ("timedOut" in reply) return { ...nothing(), timedOut: true };
    if ("ended" in reply) {
      const { ended: message } = reply;
      return { ...nothing(), unloaded: job.files.map((file) => ({ file, message })) };
    }
    if (!("outcome" in reply))
      throw new Error("fault" in reply ? reply.fault : "It gave no result.");

    const { calls, ...outcome } = reply.outcome;
    this.#runsWhole = outcome.whole === true;
    if (!job.broken && job.tests === null) {
      const usual = { calls, ms: performance.now() - startedAt };
      for (const file of job.files) this.#usual.set(file, usual);
      for (const id of Object.values(outcome.reachedOnLoad).flat()) this.#reachedOnLoad.add(id);
    }
    return { ...outcome, timedOut: calls > job.maxCalls, fault: null };
  }
}
