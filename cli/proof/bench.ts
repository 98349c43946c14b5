import { existsSync, globSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import { isRefusal } from "../../core/platform/api/refusal.ts";
import { readReport } from "../../core/proof/reports/read.ts";
import type { FileCoverage, TestCase } from "../../core/proof/reports/report.ts";
import { provesJob } from "../forges/ci.ts";
import type { Invocation } from "./selectors.ts";
import type { Worktree } from "./worktree.ts";

export interface Run {
  tests: TestCase[];
  faults: string[];
  exitCode: number | undefined;
  durationMs: number;
}

const outputKept = 4000;

/** The repository's code runs here, so it gets no credential that could speak to Assay. */
function isWithheld(name: string): boolean {
  return /^(?:ASSAY_TOKEN|ASSAY_ADMIN_TOKEN|NODE_TEST_CONTEXT)$/.test(name) || provesJob(name);
}

/** Runs the project's commands in a scratch worktree, and reads what they report. */
export class Bench {
  readonly #worktree: Worktree;
  readonly #folder: string;
  readonly #reports: string;
  #group: number | undefined;
  /** The end of what the last command printed. */
  output = "";

  /** `folder` is where commands start, below the repository's root. `reports` is a glob from there. */
  constructor(worktree: Worktree, folder: string, reports: string | undefined) {
    this.#worktree = worktree;
    this.#folder = join(worktree.root, folder);
    this.#reports = reports ?? this.#junitPath;
  }

  get #junitPath(): string {
    return join(this.#worktree.output, "junit.xml");
  }

  get coveragePath(): string {
    return join(this.#worktree.output, "coverage", "lcov.info");
  }

  /** Ends the running command, and whatever it started. */
  stop(): void {
    try {
      if (this.#group) process.kill(-this.#group, "SIGKILL");
    } catch {
      // The group has already gone.
    }
    this.#group = undefined;
  }

  async execute(
    { command, env }: Invocation,
    timeoutMs: number,
  ): Promise<{ exitCode: number | undefined; timedOut: boolean }> {
    const inherited = Object.entries(process.env).filter(([name]) => !isWithheld(name));
    // An editable install points at the real checkout, and Python's cache misses an edit made within the second.
    const python = {
      PYTHONPATH: [this.#folder, join(this.#folder, "src"), process.env.PYTHONPATH ?? []]
        .flat()
        .join(delimiter),
      PYTHONDONTWRITEBYTECODE: "1",
    };
    const child = execa("sh", ["-c", command], {
      cwd: this.#folder,
      extendEnv: false,
      detached: true,
      reject: false,
      buffer: false,
      all: true,
      stdin: "ignore",
      env: {
        ...Object.fromEntries(inherited),
        ...python,
        CI: "true",
        ASSAY_JUNIT: this.#junitPath,
        ...env,
      },
    });
    this.#group = child.pid;
    this.output = "";
    child.all.on("data", (chunk) => {
      this.output = (this.output + String(chunk)).slice(-outputKept);
    });

    let timedOut = false;
    const timer = setTimeout(() => {
      timedOut = true;
      this.stop();
    }, timeoutMs);
    // A server that a test left running would hold the pipes open.
    child.nodeChildProcess.once("exit", () => this.stop());
    const { exitCode } = await child;
    clearTimeout(timer);
    return { exitCode, timedOut };
  }

  async run(invocation: Invocation, timeoutMs: number): Promise<Run> {
    for (const stale of this.#reportPaths()) rmSync(stale);
    rmSync(this.#worktree.output, { recursive: true, force: true });
    mkdirSync(join(this.#worktree.output, "coverage"), { recursive: true });

    const startedAt = performance.now();
    const { exitCode, timedOut } = await this.execute(invocation, timeoutMs);
    const run: Run = { tests: [], faults: [], exitCode, durationMs: performance.now() - startedAt };
    if (timedOut)
      return {
        ...run,
        faults: [`The tests did not end within ${Math.round(timeoutMs / 1000)} s.`],
      };

    const paths = this.#reportPaths();
    if (paths.length === 0) {
      const last =
        stripVTControlCharacters(this.output).trim().split("\n").at(-1)?.slice(0, 200) ?? "";
      run.faults.push(
        `The command wrote no report, and exited with ${exitCode}. ${this.#relative(last)}`.trim(),
      );
    }
    for (const path of paths) {
      const report = readReport(readFileSync(path));
      if (isRefusal(report)) run.faults.push(`A report could not be read: ${report.detail}.`);
      if (!("tests" in report)) continue;
      run.tests = run.tests.concat(report.tests.map((test) => this.#placed(test)));
      run.faults.push(...report.faults);
    }
    return run;
  }

  /** What the last run measured, by paths from the repository's root. Null if it wrote nothing. */
  coverage(): FileCoverage[] | null {
    const report = existsSync(this.coveragePath) && readReport(readFileSync(this.coveragePath));
    if (!report || !("files" in report)) return null;
    return report.files.map(({ path, hit, missed }) => {
      const whole = resolve(this.#folder, path);
      return { path: existsSync(whole) ? this.#relative(whole) : path, hit, missed };
    });
  }

  #reportPaths(): string[] {
    return globSync(this.#reports, { cwd: this.#folder })
      .map((path) => resolve(this.#folder, path))
      .sort();
  }

  #relative(text: string): string {
    return text.replaceAll(`${this.#worktree.root}/`, "");
  }

  #placed(test: TestCase): TestCase {
    const { name, group, suite, file, message } = test;
    const plain = (text: string | undefined): string | undefined => text && this.#relative(text);
    return {
      ...test,
      name: this.#relative(name),
      group: plain(group),
      suite: plain(suite),
      file: plain(file),
      message: plain(message),
    };
  }
}
