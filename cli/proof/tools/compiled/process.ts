import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { CliError } from "../../../platform/terminal.ts";

export interface Command {
  program: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  signal: AbortSignal;
}

export interface Ended {
  ok: boolean;
  /** Both streams, in the order that they came. */
  output: string;
  stdout: string;
  timedOut: boolean;
  durationMs: number;
}

/** A break can make a test print without end. */
const keptCharacters = 64 * 1024 * 1024;

/** Starts a process in a group of its own, so that `end` takes its children with it. */
export function start(command: Command): { child: ChildProcessWithoutNullStreams; end(): void } {
  const { program, args, cwd, env, signal } = command;
  signal.throwIfAborted();
  const child = spawn(program, args, { cwd, env: { ...env, PWD: cwd }, detached: true });
  let live = true;
  const end = (): void => {
    try {
      if (live && child.pid) process.kill(-child.pid, "SIGKILL");
    } catch {
      child.kill("SIGKILL");
    }
  };

  signal.addEventListener("abort", end);
  child.once("exit", () => {
    end();
    live = false;
    signal.removeEventListener("abort", end);
  });
  child.stdin.on("error", end);
  child.stdout.setEncoding("utf8");
  child.stderr.setEncoding("utf8");
  return { child, end };
}

/** Runs a command to its end, or until its time is up or it prints `stopAt`. */
export function finish(
  command: Command,
  { timeoutMs, stopAt }: { timeoutMs?: number; stopAt?: string } = {},
): Promise<Ended> {
  const { child, end } = start(command);
  const startedAt = performance.now();
  const ended: Ended = { ok: false, output: "", stdout: "", timedOut: false, durationMs: 0 };
  const abandon = (): void => {
    ended.timedOut = true;
    end();
    // A daemon that left the group would hold the pipes open.
    child.stdout.destroy();
    child.stderr.destroy();
  };
  const timer = timeoutMs && setTimeout(abandon, Math.min(timeoutMs, 2 ** 31 - 1));

  child.stdin.end();
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text: string) => {
      if (ended.output.length > keptCharacters) return;
      ended.output += text;
      if (stream === child.stdout) ended.stdout += text;
      if (stopAt && text.includes(stopAt)) end();
    });
  }

  return new Promise<Ended>((resolve, reject) => {
    child.once("error", reject);
    child.once("close", (code) => {
      if (command.signal.aborted) reject(command.signal.reason);
      else resolve({ ...ended, ok: code === 0, durationMs: performance.now() - startedAt });
    });
  }).finally(() => clearTimeout(timer));
}

/** Puts a program that is not installed into words. */
export function missing({ program }: Command, toTry: string) {
  return (error: NodeJS.ErrnoException): never => {
    if (error.code !== "ENOENT") throw error;
    throw new CliError(`${program} was not found. Install it, then try: ${toTry}`);
  };
}

/** Runs a build tool that must succeed before any test can start, and gives what it printed. */
export async function ask(command: Command, toTry: string): Promise<string> {
  const ended = await finish(command).catch(missing(command, toTry));
  if (ended.ok) return ended.stdout;
  throw new CliError(`The tests cannot start:\n${tail(ended.output)}\nTry: ${toTry}`);
}

export function tail(output: string): string {
  return output.trim().slice(-2000);
}

/** The objects of an output that has one to a line, among other lines. */
export function jsonLines<Line>(output: string, opening: string): Line[] {
  const lines = output.split("\n").filter((line) => line.startsWith(opening));
  return lines.map((line) => JSON.parse(line));
}
