import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import type { Wired } from "../../core/proof/breaks/break.ts";
import { wire } from "../../core/proof/breaks/wire.ts";
import { CliError } from "../platform/terminal.ts";
import { testEnvironment } from "./engine/suite.ts";
import { testTools } from "./tools/index.ts";
import type { Run, RunRequest, Site, TestResult } from "./tools/tool.ts";

/** One run of some tests in a copy, by a process that may be contained. */
export interface Order extends Pick<Site, "checkout" | "root" | "folder" | "cache"> {
  tool: string;
  /** Written into the copy first. */
  files: Record<string, string>;
  /** One of those, of which to tell whether the tests run it. */
  watched?: { path: string; startLine: number; endLine: number };
  select: RunRequest["select"];
  timeoutMs: number;
}

export interface OrderedRun extends Omit<Run, "tests" | "reachedOnLoad"> {
  tests: (Omit<TestResult, "reached"> & { command: string })[];
  /** Whether a test ran the watched file, or loading ran its lines. Null if that cannot be told. */
  ranWatched: boolean | null;
}

/** The file with every statement watched, and no break. */
async function watching(path: string, text: string, left: Iterable<number> = []) {
  const lines = text.split("\n").map((_, index) => index + 1);
  const whole = await wire(path, text, lines, { firstId: 1 });
  if (!("breaks" in whole)) return null;
  const without = new Set([...whole.breaks.map(({ id }) => id), ...left]);
  return (await wire(path, text, lines, { firstId: 1, without })) as Wired;
}

function ranWatched(
  { tests, reachedOnLoad }: Run,
  wired: Wired,
  at: Order["watched"] & {},
): boolean {
  const onLoad = new Set(Object.values(reachedOnLoad).flat());
  const inTests = new Set(tests.flatMap(({ reached }) => reached));
  return wired.watches.some(
    ({ id, line, endLine }) =>
      inTests.has(id) || (onLoad.has(id) && line <= at.endLine && at.startLine <= endLine),
  );
}

async function run(order: Order): Promise<OrderedRun> {
  const { checkout, root, folder, cache, files, watched, select, timeoutMs } = order;
  const plain = (watched && files[watched.path]) ?? "";
  const wired = watched ? await watching(watched.path, plain) : null;
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), path === wired?.path ? wired.text : text);
  }

  const tool = testTools.find(({ name }) => name === order.tool);
  if (!tool) throw new CliError(`There is no test tool named ${order.tool}.`);
  const session = await tool.open({
    checkout,
    root,
    folder,
    cache,
    env: testEnvironment(),
    wired: wired ? [wired] : [],
    rewire: async (path, without) => (await watching(path, plain, without))?.text ?? plain,
    signal: new AbortController().signal,
  });
  try {
    const ended = await session.run({ select, timeoutMs });
    const { unloaded, timedOut, fault } = ended;
    const tests = ended.tests.map((test) => ({
      ...test,
      reached: undefined,
      command: tool.command(test),
    }));
    const seen = watched && wired && wired.watches.length > 0;
    return {
      tests,
      unloaded,
      timedOut,
      fault,
      ranWatched: seen ? ranWatched(ended, wired, watched) : null,
    };
  } finally {
    await session.close();
  }
}

/** Reads an order on standard input, and prints its run as one line of JSON. */
export async function runOrder(): Promise<void> {
  const ended = await run((await json(process.stdin)) as Order).catch((error): OrderedRun => {
    if (!(error instanceof CliError)) throw error;
    return { tests: [], unloaded: [], timedOut: false, fault: error.message, ranWatched: null };
  });
  console.log(JSON.stringify(ended));
}
