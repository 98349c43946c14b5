import type { Readable } from "node:stream";
import { execa } from "execa";
import { CliError } from "../../platform/terminal.ts";

const slowestMs = 600_000;

export type Git = (args: string[], input?: string | Uint8Array | Readable) => Promise<string>;

/** Hooks and monitors may be files that an agent wrote, and git would run them with our credentials. */
const guarded = [
  "-c",
  "core.hooksPath=/dev/null",
  "-c",
  "core.fsmonitor=false",
  "--no-optional-locks",
];

export function gitIn(cwd: string, leading: string[] = []): Git {
  return async (args, input) => {
    const result = await execa("git", [...guarded, ...leading, ...args], {
      cwd,
      input: input ?? "",
      reject: false,
      timeout: slowestMs,
      // Out of the terminal's group, so that Ctrl-C does not cut a push short.
      detached: true,
      env: { GIT_TERMINAL_PROMPT: "0" },
    });
    if (!result.failed) return result.stdout;
    throw new CliError(
      `git ${args[0]}: ${(result.stderr || result.stdout || result.shortMessage || "").trim()}`,
    );
  };
}

export function succeeds(work: Promise<unknown>): Promise<boolean> {
  return work.then(
    () => true,
    () => false,
  );
}
