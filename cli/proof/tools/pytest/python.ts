import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, mkdtempSync, openSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import type { Site } from "../tool.ts";
import runner from "./assay_pytest.py";
import startup from "./sitecustomize.py";

/** Where a process waits to be forked. `none` is a new process, where forking cannot serve. */
export type Stage = "none" | "started" | "collected";

export interface Job {
  stage: Stage;
  files?: string[];
  tests?: string[];
  broken?: number;
  /** Collect, and then wait as the `collected` stage. */
  serves?: boolean;
  /** Jobs with the same name here divide the test files between them, and stop at any failure. */
  shared?: string;
  /** Show the values in a failed assertion. */
  explains?: boolean;
}

type Event =
  | { event: "serving"; stage: Stage }
  | { event: "forked"; run: number; pid: number }
  | { event: "testing" | "ended"; run: number };

interface Running {
  pid?: number;
  testing(): void;
  end(): void;
}

const noPytest = 78;
const forks = process.platform !== "win32";

function killGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(forks ? -pid : pid, "SIGKILL");
  } catch {
    // It has ended already.
  }
}

/** One interpreter's processes on a site. They run assay_pytest.py. */
export class Python {
  readonly #site: Site;
  readonly #executable: string;
  readonly #folder = realpathSync(mkdtempSync(join(tmpdir(), "assay-pytest-")));
  readonly #running = new Map<number, Running>();
  #server: ChildProcess | undefined;
  #serving: (stage: Stage) => void = () => {};
  #runs = 0;

  constructor(site: Site, executable: string) {
    this.#site = site;
    this.#executable = executable;
    writeFileSync(join(this.#folder, "assay_pytest.py"), runner);
    writeFileSync(join(this.#folder, "sitecustomize.py"), startup);
    site.signal.addEventListener("abort", () => this.close(), { once: true });
  }

  #spawn(args: string[], out: string, env: Record<string, string>, pipes = 0): ChildProcess {
    const { checkout, root, folder, cache, env: given } = this.#site;
    const cwd = realpathSync(join(root, folder));
    const scripts = isAbsolute(this.#executable) && dirname(this.#executable);
    const log = openSync(`${out}.log`, "a");
    const child = spawn(this.#executable, args, {
      cwd,
      detached: forks,
      stdio: ["ignore", log, log, ...Array<"pipe">(pipes).fill("pipe")],
      env: {
        ...given,
        ...env,
        PATH: [scripts, given.PATH].filter(Boolean).join(delimiter),
        PYTHONPATH: [this.#folder, given.PYTHONPATH].filter(Boolean).join(delimiter),
        PYTEST_DEBUG_TEMPROOT: this.#folder,
        OBJC_DISABLE_INITIALIZE_FORK_SAFETY: "YES",
        ASSAY_CHECKOUT: realpathSync(checkout),
        ASSAY_COPY: realpathSync(root),
        ASSAY_PACKAGE: cwd,
        ASSAY_BYTECODE: join(cache, "python"),
      },
    });
    closeSync(log);
    return child;
  }

  /** The stage that it reached, or null if this interpreter is missing or has no pytest. */
  start(): Promise<Stage | null> {
    const args = forks ? ["-m", "assay_pytest"] : ["-c", "import pytest"];
    const server = this.#spawn(args, join(this.#folder, "server"), {}, 3);
    this.#server = server;
    for (const pipe of server.stdio) pipe?.on("error", () => {});
    const events = server.stdio.at(5) as Readable | undefined;
    if (events) createInterface(events).on("line", (line) => this.#hear(JSON.parse(line)));

    return new Promise((resolve) => {
      this.#serving = resolve;
      server.once("error", () => resolve(null));
      server.once("exit", (code) => {
        resolve(code === noPytest || code === 127 || (code && !forks) ? null : "none");
        this.#server = undefined;
        for (const running of this.#running.values()) running.end();
      });
    });
  }

  #hear(heard: Event): void {
    if (heard.event === "serving") {
      this.#serving(heard.stage);
      return;
    }
    const running = this.#running.get(heard.run);
    if (heard.event === "forked" && running) running.pid = heard.pid;
    else if (heard.event === "testing") running?.testing();
    else running?.end();
  }

  /** Resolves when the job has ended, or has begun to serve. */
  run(
    job: Job,
    loadMs: number,
    testsMs: number,
  ): Promise<{ out: string; timedOut: boolean; serving: boolean }> {
    this.#site.signal.throwIfAborted();
    const run = ++this.#runs;
    const out = join(this.#folder, String(run));
    const shared = job.shared && join(this.#folder, job.shared);
    const request = JSON.stringify({ ...job, run, out, shared });

    return new Promise((resolve) => {
      let timer: NodeJS.Timeout | undefined;
      const end = (timedOut: boolean): void => {
        clearTimeout(timer);
        killGroup(running.pid);
        this.#running.delete(run);
        resolve({ out, timedOut, serving: false });
      };
      const allow = (ms: number): void => {
        clearTimeout(timer);
        timer = setTimeout(end, Math.min(ms, 2 ** 31 - 1), true);
      };
      const running: Running = { testing: () => allow(testsMs), end: () => end(false) };
      this.#running.set(run, running);
      allow(loadMs + testsMs);

      if (job.serves) {
        this.#serving = () => {
          clearTimeout(timer);
          // Its runs cannot be heard of once it has gone.
          running.end = () => this.#server?.kill("SIGKILL");
          resolve({ out, timedOut: false, serving: true });
        };
      }
      if (job.stage !== "none" && this.#server) {
        (this.#server.stdio[job.stage === "started" ? 3 : 4] as Writable).write(`${request}\n`);
        return;
      }
      writeFileSync(`${out}.json`, JSON.stringify({ ...job, stage: "none", run, out }));
      const child = this.#spawn(["-m", "assay_pytest"], out, { ASSAY_REQUEST: `${out}.json` });
      running.pid = child.pid;
      child.once("exit", running.end).once("error", running.end);
    });
  }

  /** The waiting processes end when their pipes close, also if Assay is killed. */
  close(): void {
    const server = this.#server;
    this.#server = undefined;
    for (const running of this.#running.values()) running.end();
    for (const pipe of server?.stdio ?? []) pipe?.destroy();
    server?.kill("SIGTERM");
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
