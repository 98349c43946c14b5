import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { LimitFunction } from "p-limit";
import pLimit from "p-limit";
import { sha256 } from "../../../core/platform/digest.ts";
import { stateFolder } from "../../platform/client/login.ts";
import { removeScratch } from "../../platform/containment/containment.ts";
import { CliError } from "../../platform/terminal.ts";
import { type Git, gitIn, succeeds } from "./git.ts";
import type { RunnerOptions } from "./options.ts";

/** The user's own clone. The runner adds worktrees and refs under `refs/assay/`, and nothing else. */
export interface Clone {
  git: Git;
  gitFolder: string;
  remote: string;
  baseBranch: string;
  /** Holds one folder for each attempt. */
  workFolder: string;
  /** Options that give commits an author, where the user has configured none. */
  identity: string[];
  /** Git's list of worktrees has no lock of its own. */
  alone: LimitFunction;
}

export function workFolderOf({ workDir }: RunnerOptions): string {
  return resolve(workDir ?? join(stateFolder(), "work"));
}

export async function openClone(options: RunnerOptions): Promise<Clone> {
  const { repo, remote, base } = options;
  const git = gitIn(resolve(repo));
  const gitFolder = await git(["rev-parse", "--path-format=absolute", "--git-common-dir"]).catch(
    () => {
      throw new CliError(`${resolve(repo)} is not a git repository. Name a clone with --repo.`);
    },
  );

  const [listed, named] = await Promise.all([
    git(["ls-remote", "--symref", "--", remote, base ? `refs/heads/${base}` : "HEAD"]),
    succeeds(git(["config", "user.email"])),
  ]);
  const baseBranch = base ? listed && base : /^ref: refs\/heads\/(\S+)/.exec(listed)?.[1];
  if (!baseBranch)
    throw new CliError(
      `${remote} has no ${base ? `branch ${base}` : "default branch"}. Name one with --base.`,
    );

  const workFolder = join(workFolderOf(options), sha256(gitFolder).slice(0, 8));
  mkdirSync(workFolder, { recursive: true, mode: 0o700 });
  const identity = named
    ? []
    : ["-c", "user.name=Assay runner", "-c", "user.email=runner@assay.invalid"];
  return { git, gitFolder, remote, baseBranch, workFolder, identity, alone: pLimit(1) };
}

/** What a later runner needs to save the work of one that was killed. */
export interface WorktreeNote {
  attemptId: string;
  pid: number;
  gitFolder: string;
  /** The commit that the agent started from. */
  start: string;
  /** Paths that are never committed. */
  ignored: string[];
  /** The agent has a git folder of its own. */
  lent?: true;
  /** Each new file that the setup left, with its size and time of change. */
  fromSetup?: [path: string, stamp: string][];
}

export const noteFile = "worktree.json";

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

export function abandonedNotes({ workFolder }: Clone): WorktreeNote[] {
  return readdirSync(workFolder).flatMap((name) => {
    const path = join(workFolder, name, noteFile);
    const note: WorktreeNote | null = existsSync(path)
      ? JSON.parse(readFileSync(path, "utf8") || "null")
      : null;
    return note && !isAlive(note.pid) ? [note] : [];
  });
}

/** Removes an attempt's folder, its worktree and the refs that were fetched for it. */
export async function removeWorktree(
  { git, workFolder, alone }: Clone,
  attemptId: string,
  gitFolder?: string,
): Promise<void> {
  await removeScratch(join(workFolder, attemptId));
  if (gitFolder) await alone(() => rm(gitFolder, { recursive: true, force: true }));
  const deletions = await git([
    "for-each-ref",
    "--format=delete %(refname)",
    `refs/assay/${attemptId}/`,
  ]);
  if (deletions) await alone(() => git(["update-ref", "--stdin"], `${deletions}\n`));
}
