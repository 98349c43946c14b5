import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";

const graceSeconds = 5;
const drainMs = 1000;

/**
 * A watcher in the group waits on a pipe from the runner. When that closes, because the runner
 * said so or was killed outright, it ends the whole group.
 */
const tethered = `
(trap '' TERM; read -r _ <&3; kill -TERM 0; sleep ${graceSeconds}; kill -KILL 0) >/dev/null 2>&1 &
exec "$@" 3<&-`;

export interface GroupOrder {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  input: string;
  signal: AbortSignal;
  onLine(line: string, stream: "stdout" | "stderr"): void;
}

/** Runs a command in a process group of its own, of which nothing outlives it. Null means success. */
export async function runGroup({
  argv,
  cwd,
  env,
  input,
  signal,
  onLine,
}: GroupOrder): Promise<string | null> {
  signal.throwIfAborted();
  const child = spawn("/bin/sh", ["-c", tethered, "sh", ...argv], {
    cwd,
    env,
    detached: true,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  });
  const stop = (): void => void child.stdio[3]?.destroy();
  signal.addEventListener("abort", stop);

  // An agent need not read its input.
  child.stdin?.on("error", () => {}).end(input);
  const drained = (["stdout", "stderr"] as const).map((stream) => {
    const lines = createInterface({ input: child[stream] as Readable });
    return once(
      lines.on("line", (line) => onLine(line, stream)),
      "close",
    );
  });

  try {
    const [code, endedBy] = await once(child, "exit");
    return code === 0 ? null : endedBy ? `was ended by ${endedBy}` : `exited with code ${code}`;
  } finally {
    signal.removeEventListener("abort", stop);
    try {
      if (child.pid) process.kill(-child.pid, "SIGKILL");
    } catch {
      // The group is gone already.
    }
    // A daemon that left the group may hold the pipes open for good.
    await Promise.race([Promise.all(drained), sleep(drainMs, undefined, { ref: false })]);
    for (const stream of child.stdio) stream?.destroy();
  }
}
