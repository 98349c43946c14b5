import { randomUUID } from "node:crypto";
import { realpathSync } from "node:fs";
import { availableParallelism } from "node:os";
import { isAbsolute, relative } from "node:path";
import pLimit from "p-limit";
import { hasFailed } from "../../../../core/proof/reports/report.ts";
import { CliError } from "../../../platform/terminal.ts";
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
  #loadMs = firstLoadMs;

  constructor(site: Site, python: Python, freshStage: Stage) {
    this.#site = site;
    this.#python = python;
    this.#freshStage = freshStage;
  }

  /** Collects every test once, in a process that later runs are forked from. */
  async #collect(): Promise<boolean> {
    if (this.#freshStage === "none") return false;
    const began = performance.now();
    const { serving } = await this.#python.run({ stage: "started", serves: true }, firstLoadMs, 0);
    this.#loadMs = 5 * (performance.now() - began) + 2000;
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
  async #runOnEveryCore(timeoutMs: number): Promise<Run | null> {
    const job: Job = { stage: "collected", shared: randomUUID() };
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
    if (select === "all" || "relatedTo" in select) {
      if (!broken && this.#site.wired.length > 0) this.#warm ??= this.#collect();
    } else if ("files" in select) {
      job.files = select.files;
    } else {
      job.tests = select.tests.map(({ id }) => id);
      job.files = [...new Set(select.tests.map(({ file }) => file))];
      job.explains = !broken && select.tests.some(hasFailed);
    }

    // No test has run in a fork, so it differs from a new process only by a break that loading reaches.
    const anew = job.explains || (broken ? this.#onLoad.has(broken) : fresh);
    if (anew || !(await this.#warm)) return this.#run(job, timeoutMs);

    job.stage = "collected";
    const divided = !job.files && !broken && (await this.#runOnEveryCore(timeoutMs));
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
    return `python -m pytest '${test.id.replaceAll("'", "'\\''")}'`;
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
