import * as fs from "node:fs";
import { join, relative, sep } from "node:path";
import { performance } from "node:perf_hooks";
import { stripVTControlCharacters } from "node:util";
import type { TestResult } from "../../tool.ts";
import type { Job, Outcome, Setup } from "./messages.ts";

// Tests replace these, and this code shares them.
const { fstatSync, openSync, readSync, writeSync } = fs;
const now = performance.now.bind(performance);

const messageLength = 2000;
const stateLength = 32;

export const fromRoot = (root: string, path: string) => relative(root, path).replaceAll(sep, "/");

type Thrown = { name?: unknown; message?: unknown; matcherResult?: unknown } | null | undefined;

function wordsOf(error: unknown): string {
  const words = String((error as Thrown)?.message ?? error);
  return stripVTControlCharacters(words).slice(0, messageLength);
}

function causeOf(error: unknown): TestResult["cause"] {
  const thrown = error as Thrown;
  const asserted = thrown?.matcherResult || /Assert/.test(String(thrown?.name));
  return asserted || /^(Snapshot|expect\(|assert\b)/.test(wordsOf(error))
    ? "assertion"
    : "exception";
}

/** The line of a file that an error's stack passes through. */
export function lineIn(error: Error | undefined, path = ""): number | undefined {
  return Number.parseInt(error?.stack?.split(`${path}:`)[1] ?? "", 10) || undefined;
}

/** A test's name, which is the same each time that its file is loaded. */
export type Named = Pick<TestResult, "id" | "file" | "name" | "suite" | "line">;

/**
 * Names the tests of one load, in order. Those of one name are told apart by a number, and so are
 * the projects that share a file.
 */
export function namer(project = 0): (file: string, titles: string[], line?: number) => Named {
  const counts = new Map<string, number>();
  return (file, titles, line) => {
    const path = [project ? `${file} (${project + 1})` : file, ...titles].join(" > ");
    const count = (counts.get(path) ?? 0) + 1;
    counts.set(path, count);
    return {
      id: count === 1 ? path : `${path} #${count}`,
      file,
      name: titles.at(-1) ?? "",
      suite: titles.slice(0, -1).join(" > ") || undefined,
      line,
    };
  };
}

/** The switch of a process that runs tests, and what it sees during one job. */
export class Recorder {
  #job!: Job;
  #wanted: Set<string> | null = null;
  #outcome!: Outcome;
  #outside = new Set<number>();
  #running = new Map<string, { reached: Set<number>; startedAt: number }>();
  #stopped = new Map<string, Pick<TestResult, "reached" | "durationMs">>();
  /** What is loaded was loaded with a break on, and may hold its effect. */
  #tainted = false;
  #loadedFiles = "";
  #loading = false;

  readonly #stateFile: number;
  readonly #reachedFile: number;
  #readUpTo: number;
  #turn = 0;

  constructor({ scratch }: Setup) {
    this.#stateFile = openSync(join(scratch, "break"), "r+");
    this.#reachedFile = openSync(join(scratch, "reached"), "r");
    this.#readUpTo = fstatSync(this.#reachedFile).size;
  }

  install(scope: object): void {
    const value = (id: number) => this.#isOn(id);
    Object.defineProperty(scope, "__assayOn", { value, configurable: true, writable: true });
  }

  #isOn(id: number): boolean {
    if (++this.#outcome.calls > this.#job.maxCalls) throw new Error("This loop does not end.");

    if (this.#running.size === 0) this.#outside.add(id);
    else for (const test of this.#running.values()) test.reached.add(id);

    if (id !== this.#job.broken) return false;
    this.#outcome.met = true;
    if (this.#loading) this.#tainted = true;
    return true;
  }

  /** Takes in what other processes and threads reached, and has them report afresh. */
  #hearOthers(): void {
    const unread = fstatSync(this.#reachedFile).size - this.#readUpTo;
    if (unread === 0) return;

    const bytes = Buffer.alloc(unread);
    this.#readUpTo += readSync(this.#reachedFile, bytes, 0, unread, this.#readUpTo);
    this.#outcome.calls -= unread;
    for (const id of bytes.toString().split("\n")) if (id) this.#isOn(Number(id));
    this.#outcome.calls += unread;
    this.#tellOthers();
  }

  #tellOthers(): void {
    const state = `${this.#job.broken} ${process.pid} ${this.#turn++}`;
    writeSync(this.#stateFile, state.padEnd(stateLength), 0);
  }

  /** Whether the job may run on what is loaded. */
  canReuse(job: Job, files: "same" | "any" = "same"): boolean {
    const loaded = files === "any" || job.files.join() === this.#loadedFiles;
    return job.load === "warm" && loaded && !this.#tainted;
  }

  begin(job: Job, load: Job["load"]): void {
    this.#job = job;
    this.#wanted = job.tests && new Set(job.tests);
    this.#outcome = { tests: [], reachedOnLoad: {}, unloaded: [], load, met: false, calls: 0 };
    this.#outside = new Set();
    this.#running.clear();
    this.#stopped.clear();
    this.#loading = load !== "warm";
    if (this.#loading) {
      this.#tainted = false;
      this.#loadedFiles = job.files.join();
    }
    this.#tellOthers();
  }

  loaded(): void {
    this.#hearOthers();
    this.#loading = false;
  }

  wants(test: Named): boolean {
    return this.#wanted?.has(test.id) ?? true;
  }

  /** A break has been noticed, so the remaining tests need not run. */
  get settled(): boolean {
    return this.#job.broken !== 0 && this.#outcome.tests.at(-1)?.status === "failed";
  }

  start(test: Named): void {
    this.#hearOthers();
    this.#running.set(test.id, { reached: new Set(), startedAt: now() });
  }

  stop({ id }: Named): void {
    this.#hearOthers();
    const run = this.#running.get(id);
    this.#running.delete(id);
    if (run)
      this.#stopped.set(id, { reached: [...run.reached], durationMs: now() - run.startedAt });
  }

  finish(test: Named, status: "passed" | "failed" | "skipped", error?: unknown): void {
    this.stop(test);
    if (this.settled || !this.wants(test)) return;

    this.#outcome.tests.push({
      ...test,
      status,
      cause: status === "failed" ? causeOf(error) : undefined,
      message: status === "failed" ? wordsOf(error) : undefined,
      ...(this.#stopped.get(test.id) ?? { reached: [], durationMs: 0 }),
    });
  }

  /** Fails tests for something that went wrong around them, such as a hook for their suite. */
  blame(tests: Named[], error: unknown): void {
    for (const test of tests.filter((each) => this.wants(each))) {
      const result = this.#outcome.tests.find(({ id }) => id === test.id);
      const failure = { status: "failed", cause: "error", message: wordsOf(error) } as const;
      if (!result) this.#outcome.tests.push({ ...test, ...failure, durationMs: 0, reached: [] });
      else if (result.status !== "failed") Object.assign(result, failure);
    }
  }

  didNotLoad(file: string, error: unknown): void {
    this.#outcome.unloaded.push({ file, message: wordsOf(error) });
    this.#tainted = true;
  }

  end(): Outcome {
    this.#hearOthers();
    for (const file of this.#job.files) this.#outcome.reachedOnLoad[file] = [...this.#outside];
    return this.#outcome;
  }
}
