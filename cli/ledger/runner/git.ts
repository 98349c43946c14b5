import type { Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import { backoffMs } from "../../../core/platform/time.ts";
import { CliError } from "../../platform/terminal.ts";

const slowestMs = 600_000;
const settling = { tries: 8, firstMs: 25 };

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

/**
 * For a command that reads every worktree of the clone. Git adds and removes them without a lock,
 * and fails on one that is half made, whether by another lane, another runner or an agent.
 */
export function onceWorktreesSettle(git: Git): (args: string[]) => Promise<string> {
  return async (args) => {
    for (let earlier = 0; ; earlier++) {
      try {
        return await git(args);
      } catch (error) {
        const halfMade = /worktrees\/[^/]{1,255}\/(HEAD|commondir)/.test((error as Error).message);
        if (!halfMade || earlier + 1 === settling.tries) throw error;
        await setTimeout(backoffMs(earlier, settling));
      }
    }
  };
}

export function succeeds(work: Promise<unknown>): Promise<boolean> {
  return work.then(
    () => true,
    () => false,
  );
}
