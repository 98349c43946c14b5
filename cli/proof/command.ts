import { existsSync, globSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { delimiter, isAbsolute, join, relative, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import pLimit from "p-limit";
import { isRefusal } from "../../core/platform/api/refusal.ts";
import { placesIn, roleOf } from "../../core/proof/files.ts";
import { readReport } from "../../core/proof/reports/read.ts";
import { type FileCoverage, hasFailed, type TestCase } from "../../core/proof/reports/report.ts";
import { fieldsOf } from "../platform/git.ts";
import { runGroup } from "../platform/group.ts";
import type { Runner } from "./packages.ts";
import { Copy, type Scratch } from "./scratch.ts";
import type { Run, RunRequest, Session, Site, TestResult } from "./tools/tool.ts";

export interface Invocation {
  command: string;
  env?: Record<string, string>;
}

export interface Ran {
  tests: TestCase[];
  faults: string[];
  /** Null for success. */
  ending: string | null;
  reported: boolean;
  timedOut: boolean;
  durationMs: number;
}

const outputKept = 4000;

/** Runs a person's own commands in a copy, and reads what they report. */
export class Bench {
  readonly #site: Pick<Site, "root" | "env" | "signal">;
  readonly #folder: string;
  readonly #output: string;
  readonly #reports: string;
  /** The end of what the last command printed. */
  output = "";

  /** `reports` is a glob from the folder where commands start. */
  constructor(site: Pick<Site, "root" | "folder" | "env" | "signal">, reports: string | undefined) {
    this.#site = site;
    this.#folder = join(site.root, site.folder);
    this.#output = `${site.root}-output`;
    this.#reports = reports ?? this.#junitPath;
  }

  get #junitPath(): string {
    return join(this.#output, "junit.xml");
  }

  get coveragePath(): string {
    return join(this.#output, "coverage", "lcov.info");
  }

  get lastWords(): string {
    const lines = stripVTControlCharacters(this.output).trim().split("\n");
    return this.#relative(lines.slice(-3).join(" ").slice(-300));
  }

  async execute(
    { command, env }: Invocation,
    timeoutMs: number,
  ): Promise<Pick<Ran, "ending" | "timedOut">> {
    // An editable install points at the real checkout, and Python's cache misses an edit made within the second.
    const paths = [this.#folder, join(this.#folder, "src"), this.#site.env.PYTHONPATH ?? []];
    const python = { PYTHONPATH: paths.flat().join(delimiter), PYTHONDONTWRITEBYTECODE: "1" };
    const timeout = AbortSignal.timeout(Math.ceil(timeoutMs));
    this.output = "";
    mkdirSync(this.#folder, { recursive: true });
    const ending = await runGroup({
      argv: ["sh", "-c", command],
      cwd: this.#folder,
      env: { ...this.#site.env, ...python, ASSAY_JUNIT: this.#junitPath, ...env },
      input: "",
      signal: AbortSignal.any([this.#site.signal, timeout]),
      onLine: (line) => {
        this.output = `${this.output}${line}\n`.slice(-outputKept);
      },
    });
    this.#site.signal.throwIfAborted();
    return { ending, timedOut: timeout.aborted };
  }

  async run(invocation: Invocation, timeoutMs: number): Promise<Ran> {
    for (const stale of this.#reportPaths()) rmSync(stale);
    rmSync(this.#output, { recursive: true, force: true });
    mkdirSync(join(this.#output, "coverage"), { recursive: true });

    const startedAt = performance.now();
    const { ending, timedOut } = await this.execute(invocation, timeoutMs);
    const durationMs = performance.now() - startedAt;
    const paths = timedOut ? [] : this.#reportPaths();
    const ran: Ran = {
      tests: [],
      faults: [],
      ending,
      reported: paths.length > 0,
      timedOut,
      durationMs,
    };

    if (timedOut)
      ran.faults.push(`The tests did not end within ${Math.round(timeoutMs / 1000)} s.`);
    else if (!ran.reported) {
      const how = ending ?? "exited with code 0";
      ran.faults.push(`The command wrote no report, and ${how}. ${this.lastWords}`.trim());
    }
    for (const path of paths) {
      const report = readReport(readFileSync(path));
      if (isRefusal(report)) ran.faults.push(`A report could not be read: ${report.detail}.`);
      if (!("tests" in report)) continue;
      ran.tests = ran.tests.concat(report.tests.map((test) => this.#placed(test)));
      ran.faults.push(...report.faults);
    }
    return ran;
  }

  /** What the last run measured, by paths from the repository's root. Null if it wrote nothing. */
  coverage(): FileCoverage[] | null {
    const report = existsSync(this.coveragePath) && readReport(readFileSync(this.coveragePath));
    if (!report || !("files" in report)) return null;
    const sources = report.sources ?? [""];
    return report.files.flatMap(({ path, hit, missed }) => {
      const readings = sources.map((source) => (isAbsolute(path) ? path : join(source, path)));
      const [found, another] = new Set(readings.flatMap((each) => this.fromRoot(each) ?? []));
      return another ? [] : { path: found ?? readings[0] ?? path, hit, missed };
    });
  }

  /** Null if the copy has no such file. */
  fromRoot(path: string): string | null {
    const { root } = this.#site;
    const found = [resolve(this.#folder, path), resolve(root, path)].find(existsSync);
    return found ? relative(root, found) : null;
  }

  #reportPaths(): string[] {
    return globSync(this.#reports, { cwd: this.#folder })
      .map((path) => resolve(this.#folder, path))
      .sort();
  }

  #relative(text: string): string {
    return text.replaceAll(`${this.#site.root}/`, "");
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

/** Writes a break into the copy for the length of one run. */
export async function withBreak<Result>(
  copy: Copy,
  text: string,
  { path, start, end, replacement }: Site["wired"][number]["breaks"][number],
  run: () => Promise<Result>,
): Promise<Result> {
  copy.write(path, text.slice(0, start) + replacement + text.slice(end));
  const result = await run();
  copy.write(path, text);
  return result;
}

export const wholeSuite = "the test command";

/** Any test command as a session: every run is the whole command, on plain code, one at a time. */
class CommandSession implements Session {
  readonly dropped = new Set<number>();
  readonly #site: Site;
  readonly #copy: Copy;
  readonly #bench: Bench;
  readonly #command: string;
  readonly #turn = pLimit(1);
  /** A run tells of every test, so no break needs a second. */
  readonly #broken = new Map<number, Promise<Run>>();
  #first: Ran | undefined;

  constructor(site: Site, copy: Copy, { test, junit }: { test: string; junit?: string }) {
    this.#site = site;
    this.#copy = copy;
    this.#bench = new Bench(site, junit);
    this.#command = test;
  }

  run({ broken, timeoutMs }: RunRequest): Promise<Run> {
    const once = async (): Promise<Run> => {
      // Here starting and building cannot be told from testing, so the first run sets the pace.
      const allowedMs = Math.max(timeoutMs, (this.#first?.durationMs ?? 0) * 5);
      const ran = await this.#bench.run({ command: this.#command }, allowedMs);
      this.#first ??= ran;
      return this.#read(ran);
    };
    const file = this.#site.wired.find(({ breaks }) => breaks.some(({ id }) => id === broken));
    const fault = file?.breaks.find(({ id }) => id === broken);
    if (!file || !fault) return this.#turn(once);

    const run =
      this.#broken.get(fault.id) ?? this.#turn(() => withBreak(this.#copy, file.text, fault, once));
    this.#broken.set(fault.id, run);
    return run;
  }

  async close(): Promise<void> {}

  async #read(ran: Ran): Promise<Run> {
    const { ending, timedOut, faults } = ran;
    const run: Run = { tests: [], reachedOnLoad: {}, unloaded: [], timedOut, fault: null };
    const message = `It ${ending}. ${this.#bench.lastWords}`;
    if (timedOut) return run;
    // The shell's codes for a program that is missing or cannot be run.
    if (/ 12[67]$/.test(ending ?? "") && !ran.reported)
      return { ...run, fault: `The test command could not start. ${message}` };

    if (this.#first?.reported === false) {
      const result = ending ? ({ status: "failed", cause: "assertion", message } as const) : null;
      const whole = { id: wholeSuite, name: wholeSuite, file: "", durationMs: 0, reached: [] };
      return { ...run, tests: [{ ...whole, ...(result ?? { status: "passed" }) }] };
    }
    const tests = await this.#placed(ran.tests);
    if (!tests.some(hasFailed) && (ending || faults.length > 0))
      run.unloaded.push({ file: "", message: faults[0] ?? message });
    else if (tests.length === 0) run.fault = "The test command ran no test.";
    return { ...run, tests };
  }

  /** Many reports name a class and no file. */
  async #placed(tests: TestCase[]): Promise<TestResult[]> {
    const listed = fieldsOf(await this.#copy.git(["ls-files", "-z"]));
    const files = listed.filter((path) => roleOf(path) === "test");
    const held = placesIn(files, tests);
    const fileAt = new Map(
      files.flatMap((path, at) => held[at]?.map((place) => [place, path]) ?? []),
    );
    return tests.map((test, place) => ({
      ...test,
      id: JSON.stringify([test.name, test.group ?? test.suite, test.file]),
      file: (test.file && this.#bench.fromRoot(test.file)) || (fileAt.get(place) ?? ""),
      durationMs: 0,
      reached: [],
    }));
  }
}

export function commandRunner(scratch: Scratch, given: { test: string; junit?: string }): Runner {
  return {
    name: wholeSuite,
    blind: true,
    command: () => given.test,
    async open(site) {
      const copy = new Copy(scratch, site.root);
      await copy.linkInstalls();
      return new CommandSession(site, copy, given);
    },
  };
}
