import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join, relative, sep } from "node:path";
import type { Run, RunRequest, Site, TestResult } from "../tool.ts";
import { type Command, type Ended, finish } from "./process.ts";

/** A test before it has run. */
export type Listed = Pick<TestResult, "id" | "name" | "group" | "file" | "line">;
export type Verdict = Pick<TestResult, "status" | "cause" | "message">;

export type Trial = Pick<RunRequest, "broken" | "fresh" | "timeoutMs">;

/** What one process made of some tests. */
export interface Outcome extends Omit<Ended, "stdout"> {
  /** By name, for each test that came to an end. */
  verdicts: Map<string, Verdict>;
  /** The name of the last test that began. */
  last?: string;
  reached: number[];
}

/** Compiled tests that can run in one process: a Go package, a Cargo target, a Maven module. */
export interface Suite {
  tests: Listed[];
  /** What a process costs before its first test. */
  startMs: number;
  /** Points that every process runs before its first test. */
  reachedAtStart?: number[];
  execute(tests: Listed[], trial: Trial): Promise<Outcome>;
}

export interface Built {
  suites: Suite[];
  unloaded: Run["unloaded"];
}

/** What is particular to one build tool, on one site. */
export interface Project {
  dropped: ReadonlySet<number>;
  /** Points that ran inside the compiler, as in a macro, where no break can be turned on. */
  reachedInBuild?: number[];
  /** Builds, once each, the suites that may hold the selected tests. */
  build(select: RunRequest["select"]): Promise<Built[]>;
}

export function fromRoot(site: Site, path: string): string {
  return relative(site.root, path).replaceAll(sep, "/");
}

/** The files that a selection names, and whether they are tests or the code under test. */
export function filesOf(select: Exclude<RunRequest["select"], "all">): string[] {
  if ("tests" in select) return [...new Set(select.tests.map((test) => test.file))];
  return "files" in select ? select.files : select.relatedTo;
}

export function once<Key, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new Map<Key, Value>();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key) as Value;
  };
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

/** Reads and removes the file to which a switch has added the id of each point that it met. */
export function takeReached(file: string): number[] {
  if (!existsSync(file)) return [];
  const ids = readFileSync(file, "utf8").split("\n").filter(Boolean).map(Number);
  rmSync(file);
  return [...new Set(ids)];
}

/** Runs a test binary. Its switch, and that of any program that it starts, reads the environment. */
export async function runBinary(
  command: Command,
  scratch: string,
  trial: Trial,
  stopAt?: string,
): Promise<Ended & { reached: number[] }> {
  const file = join(scratch, randomUUID());
  const setting: Record<string, string> =
    trial.broken === undefined ? { ASSAY_REACHED: file } : { ASSAY_BROKEN: String(trial.broken) };
  const ended = await finish(
    { ...command, env: { ...command.env, ...setting } },
    { timeoutMs: trial.timeoutMs, stopAt },
  );
  return { ...ended, reached: takeReached(file) };
}

/** Listing runs a suite's own set-up, which may start a database. */
export const listingTrial: Trial = { timeoutMs: 600_000 };

/** The length of a switch's table, which has a place for each id. */
export function pointCount(site: Site): string {
  const points = site.wired.flatMap(({ watches, breaks }) => [...watches, ...breaks]);
  return String(points.reduce((most, { id }) => Math.max(most, id), 0) + 1);
}

/** The files of this name in the folders around one, innermost first. */
export function textAbove(
  checkout: string,
  folder: string,
  name: string,
): { at: string; text: string }[] {
  const steps = folder.split("/").filter(Boolean);
  return steps
    .map((_, index) => steps.slice(0, steps.length - index - 1).join("/"))
    .filter((at) => existsSync(join(checkout, at, name)))
    .map((at) => ({ at, text: readFileSync(join(checkout, at, name), "utf8") }));
}
