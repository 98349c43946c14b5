import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { hasBinaryName } from "../../../core/platform/diffs/paths.ts";
import { reviewLimits } from "../../../core/platform/limits.ts";
import {
  commitNamed,
  emptyTree,
  endsOf,
  fieldsOf,
  git,
  gitBytes,
  gitLine,
  readBlobs,
  repositoryTop,
  run,
  TooLarge,
} from "../../platform/git.ts";
import { CliError } from "../../platform/terminal.ts";

/** Local commits, or the index, in the form that the server takes. */
export interface LocalChange {
  /** The top of the repository. */
  folder: string;
  /** Short hashes, or `staged`. */
  name: string;
  title: string;
  body: string;
  author: string | null;
  /** It comes from a fork, so its own `assay: intended` marks count for nothing. */
  byStranger?: boolean;
  base: string;
  /** A commit, or for the index a tree. */
  head: string;
  /** Missing where a shallow clone lacks the commit to compare with. */
  diff?: string;
  commits: { sha: string; message: string; parents: number; author: string }[];
}

export async function changedUnder(
  { folder, base, head, diff }: LocalChange,
  path: string,
): Promise<string[]> {
  if (!diff?.includes(path)) return [];
  return fieldsOf(
    await git(folder, "diff-tree", "-r", "-z", "--name-only", base, head, "--", path),
  );
}

const hiddenFilesAtMost = 200;

/** The paths of text files that git shows no lines of, because an attribute calls them binary. */
async function hiddenText(folder: string, base: string, head: string): Promise<string[]> {
  const listed = await git(
    folder,
    "diff-tree",
    "-r",
    "-z",
    "--numstat",
    "--find-renames",
    base,
    head,
  );
  // A rename has an empty name, and then its two paths.
  const entries = listed.matchAll(/(\S+)\t\S+\t(?:\0([^\0]+)\0)?([^\0]+)\0/gy);
  const silent = [...entries]
    .flatMap(([, count, from, to = ""]) =>
      count === "-" && !hasBinaryName(to) ? { from: from ?? to, to } : [],
    )
    .slice(0, hiddenFilesAtMost);

  const limits = { each: reviewLimits.filePatchCharacters, all: reviewLimits.diffCharacters / 2 };
  const after = await readBlobs(
    folder,
    head,
    silent.map(({ to }) => to),
    limits,
  );
  const before = await readBlobs(
    folder,
    base,
    silent.map(({ from }) => from),
    limits,
  );
  return silent.flatMap(({ from, to }) => {
    const sides = [after.get(to), before.get(from)].filter((bytes) => bytes !== undefined);
    return sides.length > 0 && sides.every((bytes) => !bytes.includes(0)) ? [from, to] : [];
  });
}

/** Plumbing, so that no setting of the person's changes the text or runs a program. */
async function diffOf(folder: string, base: string, head: string): Promise<string> {
  const patchOf = (options: string[], paths: string[]): Promise<string> =>
    git(
      folder,
      "diff-tree",
      "-r",
      "--patch",
      "--find-renames",
      "--unified=3",
      ...options,
      base,
      head,
      "--",
      ...paths,
    );

  const shown = await patchOf([], []);
  const hidden = shown.includes("\nBinary files ") ? await hiddenText(folder, base, head) : [];
  if (hidden.length === 0) return shown;

  const others = await patchOf(
    [],
    hidden.map((path) => `:(exclude,literal)${path}`),
  );
  return (
    others +
    (await patchOf(
      ["--text"],
      hidden.map((path) => `:(literal)${path}`),
    ))
  );
}

/** Each commit's own diff, by its hash. There are none if together they are past the limit. */
export async function patchesOf(folder: string, commits: string[]): Promise<Map<string, string>> {
  if (commits.length === 0) return new Map();

  const options = ["--stdin", "--always", "--root", "-r", "--patch", "--find-renames"];
  const printed = await gitBytes(
    folder,
    ["diff-tree", ...options],
    `${commits.join("\n")}\n`,
  ).catch((error: unknown) => {
    if (error instanceof TooLarge) return "";
    throw error;
  });
  // Every line of a patch has a sign or a keyword, so a hash alone begins the next commit.
  const sections = printed
    .toString()
    .split(/(?<=\n)(?=[0-9a-f]{40,64}\n)/)
    .filter(Boolean);
  const patches = new Map<string, string>();
  for (const section of sections) {
    const sha = section.slice(0, section.indexOf("\n"));
    const patch = section.slice(sha.length + 1);
    const parent = patch.includes("\nBinary files ") && (await commitNamed(folder, `${sha}^`));
    patches.set(sha, parent ? await diffOf(folder, parent, sha) : patch);
  }
  return patches;
}

async function commitsOf(folder: string, range: string): Promise<LocalChange["commits"]> {
  const format = ["--reverse", "--encoding=UTF-8", "--format=%x00%P%x00%aN%x00%B%x00"];
  const log = await git(folder, "rev-list", ...format, range, "--");
  return [...log.matchAll(/commit (\w+)\n\0([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)].map(
    ([, sha = "", parents = "", author = "", message = ""]) => ({
      sha,
      author,
      message: message.trim(),
      parents: parents.split(" ").filter(Boolean).length,
    }),
  );
}

function wordsOf({ sha, message }: LocalChange["commits"][number]) {
  const [title = "", ...rest] = message.split("\n");
  return { name: sha.slice(0, 7), title, body: rest.join("\n").trim() };
}

const subjectsCharacters = 240;

/** What stands for a title where there is none: the commits' own subjects, oldest first. */
function subjectsOf(commits: LocalChange["commits"]): string {
  const written = commits.filter(({ parents }) => parents < 2);
  const subjects = new Set(
    (written.length > 0 ? written : commits).map((one) => wordsOf(one).title),
  );
  const named: string[] = [];
  // Whole subjects only, since half of a credential would not be masked.
  for (const subject of subjects) {
    if (named.length > 0 && [...named, subject].join("; ").length > subjectsCharacters) break;
    named.push(subject);
  }
  const rest = subjects.size - named.length;
  return [...named, ...(rest > 0 ? [`and ${rest} more`] : [])].join("; ");
}

/** All that a clone of depth 1 knows of its commit. */
export async function readMessage(folder: string): Promise<LocalChange> {
  const [last] = await commitsOf(folder, "HEAD^!");
  if (!last) throw new CliError("The repository has no commit yet.");
  const { sha: head, author } = last;
  return { folder, ...wordsOf(last), author, base: head, head, commits: [last] };
}

/** Git names them in the environment of the `pre-merge-commit` hook, and otherwise in a file. */
async function beingMerged(folder: string): Promise<string[]> {
  const file = resolve(folder, await gitLine(folder, "rev-parse", "--git-path", "MERGE_HEAD"));
  const named = existsSync(file) ? readFileSync(file, "utf8") : "";
  const inHook = Object.keys(process.env).flatMap(
    (name) => /^GITHEAD_(\w{40,64})$/.exec(name)?.[1] ?? [],
  );
  return named ? named.trim().split("\n") : inHook;
}

/**
 * What git would make of the merge by itself, with both sides of each conflict kept. What the index
 * adds to that, a forgotten conflict marker included, is the work of whoever is merging.
 */
async function mergedTree(folder: string, ours: string, others: string[]): Promise<string> {
  const merge = [
    "-c",
    "merge.default=union",
    "merge-tree",
    "--write-tree",
    "--allow-unrelated-histories",
  ];
  const identity = ["-c", "user.name=Assay", "-c", "user.email=assay@localhost"];
  let merged = ours;
  for (const other of others) {
    // A conflict ends in exit code 1, and the tree is printed all the same.
    const printed = await run("git", [...merge, merged, other], { cwd: folder }).catch(
      (failed: { stdout?: string }) => failed,
    );
    const tree = /^[0-9a-f]{40,64}$/m.exec(printed.stdout ?? "")?.[0];
    if (!tree) throw new CliError("Reviewing a merge in progress needs git 2.38 or later.");
    merged = await gitLine(
      folder,
      ...identity,
      "commit-tree",
      "--no-gpg-sign",
      "-m",
      "Merge",
      "-p",
      merged,
      "-p",
      other,
      tree,
    );
  }
  return merged;
}

export async function readStaged(folder: string): Promise<LocalChange> {
  const last = await commitNamed(folder, "HEAD");
  const base = last
    ? await mergedTree(folder, last, await beingMerged(folder))
    : await emptyTree(folder);
  const head = await gitLine(folder, "write-tree").catch(() => {
    throw new CliError("The index cannot be read. Resolve and add any conflicted files first.");
  });
  const words = { name: "staged", title: "Staged changes", body: "", author: null };
  return { folder, ...words, base, head, diff: await diffOf(folder, base, head), commits: [] };
}

export async function readCommits(repository: string, range: string): Promise<LocalChange> {
  const { folder, from, base, head } = await endsOf(repository, range);
  const [diff, commits] = await Promise.all([
    diffOf(folder, base, head),
    commitsOf(folder, from === null ? head : `${from}..${head}`),
  ]);

  const last = commits.at(-1);
  if (!last) {
    const advice =
      from === head
        ? "Its ends are one commit. For what is not committed yet, use --work."
        : "The older end goes first.";
    throw new CliError(`${range} holds no commits. ${advice}`);
  }
  const words =
    range.includes("..") && commits.length > 1
      ? {
          name: `${base.slice(0, 7)}..${head.slice(0, 7)}`,
          title: subjectsOf(commits),
          body: commits.map(({ message }) => message).join("\n\n"),
        }
      : wordsOf(last);
  return { folder, ...words, author: last.author, base, head, diff, commits };
}

/** The commits since `base`, and what `head`, a tree, adds to them. */
export async function readWork(
  folder: string,
  { name, base, head, commit }: Record<"name" | "base" | "head" | "commit", string>,
): Promise<LocalChange> {
  const commits = commit === base ? [] : await commitsOf(folder, `${base}..${commit}`);
  const words = {
    name,
    title: subjectsOf(commits) || "Uncommitted changes",
    body: commits.map(({ message }) => message).join("\n\n"),
    author: commits.at(-1)?.author ?? null,
  };
  return { folder, ...words, base, head, diff: await diffOf(folder, base, head), commits };
}

export interface ChangeOptions {
  repo?: string;
  staged?: boolean;
}

export async function readChange(
  range: string | undefined,
  { repo = ".", staged }: ChangeOptions,
): Promise<LocalChange> {
  if (staged && range !== undefined) throw new CliError("Give commits or --staged, not both.");
  return staged ? readStaged(await repositoryTop(repo)) : readCommits(repo, range ?? "HEAD");
}
