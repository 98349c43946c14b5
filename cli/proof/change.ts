import type { DiffFile } from "../../core/platform/diffs/diff.ts";
import { parseUnifiedDiff } from "../../core/platform/diffs/parse.ts";
import { changedFilesOf } from "../../core/proof/files.ts";
import type { ChangedFile } from "../../core/proof/reports/probe.ts";
import { commitsNamed, emptyTree, endsOf, gitLine, repositoryTop } from "../platform/git.ts";
import { CliError } from "../platform/terminal.ts";
import { Scratch } from "./scratch.ts";

export type Changed = ChangedFile & Pick<DiffFile, "hunks" | "unread">;

export interface Change {
  scratch: Scratch;
  name: string;
  base: string;
  /** A commit or, with uncommitted work, a tree. */
  head: string;
  /** The commit that the head is, or stands on. */
  commit: string;
  files: Changed[];
}

export const usualBranches = ["main", "master", "trunk", "develop"];

/** Where the work parted from the default branch, be that the remote's or a local one that is ahead. */
async function sinceDefaultBranch(folder: string): Promise<Omit<Change, "scratch" | "files">> {
  const target = (name: string) => gitLine(folder, "symbolic-ref", "-q", name).catch(() => "");
  const [current, told] = await Promise.all([target("HEAD"), target("refs/remotes/origin/HEAD")]);
  const branches = [told.replace("refs/remotes/origin/", "") || [], usualBranches].flat();
  const refs = branches.flatMap((name) => [`refs/remotes/origin/${name}`, `refs/heads/${name}`]);
  const [head, ...tips] = await commitsNamed(folder, "HEAD", ...refs);
  if (!head) {
    const base = await emptyTree(folder);
    return { name: "the uncommitted work", base, head: base, commit: base };
  }

  const at = Math.floor(tips.findIndex(Boolean) / 2);
  if (at < 0)
    throw new CliError("No default branch was found. Name the change: assay prove BASE..HEAD");
  const remote = tips[at * 2];
  const local = remote && refs[at * 2 + 1] === current ? null : tips[at * 2 + 1];
  const ends = [remote, local].flatMap((tip) => tip ?? []);
  const base = await gitLine(folder, "merge-base", head, ...ends).catch(() => {
    throw new CliError(`HEAD shares no history with ${branches[at]} here. Is the clone shallow?`);
  });
  return { name: `the work since ${branches[at]}`, base, head, commit: head };
}

async function filesBetween(scratch: Scratch, base: string, head: string): Promise<Changed[]> {
  const options = ["-r", "--patch", "--find-renames", "--unified=0"];
  const diff = parseUnifiedDiff(await scratch.git(["diff-tree", ...options, base, head]));
  if ("malformed" in diff) throw new CliError(`The change could not be read: ${diff.malformed}.`);
  return changedFilesOf(diff).map((file, index) => ({
    ...file,
    hunks: diff.files[index]?.hunks ?? [],
    unread: diff.files[index]?.unread ?? null,
  }));
}

async function namedRange(repo: string, range: string) {
  const { folder, from, base, head } = await endsOf(repo, range);
  if (base === head && from !== head)
    throw new CliError(`${range} holds no commits. The older end goes first.`);
  return { folder, name: `${base.slice(0, 7)}..${head.slice(0, 7)}`, base, head, commit: head };
}

async function presentWork(repo: string) {
  const folder = await repositoryTop(repo);
  return { folder, ...(await sinceDefaultBranch(folder)) };
}

/**
 * Reads a range, or with none the work since the default branch, and lends it to `work`. Its
 * scratch folder is gone afterwards, and at once when the signal aborts.
 */
export async function withChange<Result>(
  { repo, range, signal }: { repo: string; range?: string; signal: AbortSignal },
  work: (change: Change) => Promise<Result>,
): Promise<Result> {
  const { folder, ...ends } = await (range ? namedRange(repo, range) : presentWork(repo));
  const scratch = await Scratch.beside(folder);
  const stopped = Promise.withResolvers<never>();
  const stop = (): void => stopped.reject(signal.reason);
  signal.addEventListener("abort", stop);

  const read = async (): Promise<Result> => {
    signal.throwIfAborted();
    const head = range ? ends.head : await scratch.snapshot();
    return work({ ...ends, scratch, head, files: await filesBetween(scratch, ends.base, head) });
  };
  try {
    return await Promise.race([read(), stopped.promise]);
  } finally {
    signal.removeEventListener("abort", stop);
    scratch.remove();
  }
}

/** For a verb: runs work that an interrupt ends tidily, with the exit code of a shell. */
export async function untilInterrupted(
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
  for (const name of signals) process.on(name, stop);
  try {
    await work(stopping.signal);
  } catch (error) {
    if (stopping.signal.aborted) process.exit(130);
    throw error;
  } finally {
    for (const name of signals) process.off(name, stop);
  }
}
