import { randomUUID } from "node:crypto";
import { realpathSync } from "node:fs";
import { availableParallelism } from "node:os";
import { isAbsolute, relative } from "node:path";
import pLimit from "p-limit";
import { hasFailed } from "../../../../core/proof/reports/report.ts";
import { CliError, shellWords } from "../../../platform/terminal.ts";
import type { Run, RunRequest, Session, Site, TestTool } from "../tool.ts";
import { copyGenerated, interpreters, isPythonProject } from "./environment.ts";
import { type Job, Python, type Stage } from "./python.ts";
import { readRun } from "./results.ts";

const firstLoadMs = 600_000;

class PytestSession implements Session {
  readonly dropped = new Set<number>();
  readonly #site: Site;
  readonly #python: Python;
  readonly #freshStage: Stage;
  readonly #limit = pLimit(availableParallelism());
  readonly #onLoad = new Set<number>();
  #warm: Promise<boolean> | undefined;
  /** The test files that the warm process has, if not all. */
  #collected: string[] | undefined;
  #loadMs = firstLoadMs;

  constructor(site: Site, python: Python, freshStage: Stage) {
    this.#site = site;
    this.#python = python;
    this.#freshStage = freshStage;
  }

  /** Collects tests once, in a process that later runs are forked from. */
  async #collect(files?: string[]): Promise<boolean> {
    if (this.#freshStage === "none") return false;
    this.#collected = files;
    const began = performance.now();
    const job: Job = { stage: "started", serves: true, files };
    const { serving } = await this.#python.run(job, firstLoadMs, 0);
    if (!files) this.#loadMs = 5 * (performance.now() - began) + 2000;
    return serving;
  }

  async #run(job: Job, timeoutMs: number): Promise<Run> {
    const { out, timedOut } = await this.#limit(() =>
      this.#python.run(job, this.#loadMs, timeoutMs),
    );
    this.#site.signal.throwIfAborted();
    const run = readRun(out, timedOut);

    for (const point of Object.values(run.reachedOnLoad)[0] ?? []) this.#onLoad.add(point);
    for (const each of run.unloaded.filter(({ file }) => isAbsolute(file)))
      each.file = relative(realpathSync(this.#site.root), each.file);
    // A break that brings Python down has been noticed.
    if (job.broken && run.tests.some(hasFailed)) run.fault = null;
    return run;
  }

  /** Null if anything fails, since the tests may only need to run in order, or one at a time. */
  async #runOnEveryCore(some: Job["files"], timeoutMs: number): Promise<Run | null> {
    const job: Job = { stage: "collected", files: some, shared: randomUUID() };
    const parts = await Promise.all(
      Array.from({ length: availableParallelism() }, () => this.#run(job, timeoutMs)),
    );
    const late = parts.find(({ timedOut }) => timedOut);
    const tests = parts.flatMap((part) => part.tests);
    if (late || parts.some(({ fault }) => fault) || tests.some(hasFailed)) return late ?? null;

    const files = parts.flatMap(({ reachedOnLoad }) => Object.keys(reachedOnLoad));
    return {
      tests: tests.toSorted((a, b) => a.file.localeCompare(b.file, "en")),
      reachedOnLoad: Object.fromEntries(files.map((file) => [file, [...this.#onLoad]])),
      unloaded: parts[0]?.unloaded ?? [],
      timedOut: false,
      fault: null,
    };
  }

  async run({ select, broken, fresh, timeoutMs }: RunRequest): Promise<Run> {
    const job: Job = { stage: this.#freshStage, broken };
    if (select === "all" || !("tests" in select)) {
      if (select !== "all" && "files" in select) job.files = select.files;
      if (!broken && this.#site.wired.length > 0) this.#warm ??= this.#collect(job.files);
    } else {
      job.tests = select.tests.map(({ id }) => id);
      job.files = [...new Set(select.tests.map(({ file }) => file))];
      job.explains = !broken && select.tests.some(hasFailed);
    }

    // No test has run in a fork, so it differs from a new process only by a break that loading reaches.
    const anew = job.explains || (broken ? this.#onLoad.has(broken) : fresh);
    const held = this.#collected;
    const unheld = held && !job.files?.every((file) => held.includes(file));
    if (anew || unheld || !(await this.#warm)) return this.#run(job, timeoutMs);

    job.stage = "collected";
    const many = !job.tests && job.files?.length !== 1 && !broken;
    const divided = many && (await this.#runOnEveryCore(job.files, timeoutMs));
    return divided || this.#run(job, timeoutMs);
  }

  async close(): Promise<void> {
    this.#python.close();
  }
}

export const pytest: TestTool = {
  name: "pytest",
  language: "python",
  tests: isPythonProject,

  command(test) {
    if (!test) return "python -m pytest";
    return `python -m pytest ${shellWords([test.id])}`;
  },

  async open(site) {
    await copyGenerated(site);
    const tried: string[] = [];
    for await (const executable of interpreters(site)) {
      const python = new Python(site, executable);
      const stage = await python.start();
      if (stage) return new PytestSession(site, python, stage);
      python.close();
      tried.push(executable);
    }
    throw new CliError(
      `pytest is not installed for ${tried.join(" or ")}. Activate the project's environment, or try: ${tried[0]} -m pip install pytest`,
    );
  },
};
