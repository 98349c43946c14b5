import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parsePatch } from "diff";
import { execaSync } from "execa";
import { roleOf } from "../../../core/proof/files.ts";

export const git = (cwd, ...args) => execaSync("git", args, { cwd }).stdout;

const source = /(?<!\.d)\.[cm]?[jt]sx?$|\.(?:py|go|rs|java)$/;

/** The lines of code that HEAD adds, by path, and the test files that it touches. */
export function changeAt(repo) {
  const diff = git(repo, "diff", "-U0", "--no-prefix", "--diff-filter=d", "HEAD^", "HEAD");
  const files = parsePatch(diff).flatMap(({ newFileName: path = "", hunks }) => {
    const lines = hunks.flatMap(({ newStart, newLines }) =>
      Array.from({ length: newLines }, (_, index) => newStart + index),
    );
    return source.test(path) ? { path, lines } : [];
  });
  const code = files.filter(({ path, lines }) => roleOf(path) === "code" && lines.length > 0);
  return {
    changed: Object.fromEntries(code.map(({ path, lines }) => [path, lines])),
    testFiles: files.map(({ path }) => path).filter((path) => roleOf(path) === "test"),
  };
}

/** Commits a comment at the end of a changed statement: the one edit that any language allows. */
export function editOneLine(repo, changed) {
  for (const [path, numbers] of Object.entries(changed)) {
    const lines = readFileSync(join(repo, path), "utf8").split("\n");
    const at = numbers.find((number) => /^\s+\w.*[;:{)\]]$/.test(lines[number - 1]));
    if (!at) continue;

    lines[at - 1] += path.endsWith(".py") ? "  # edited" : " // edited";
    writeFileSync(join(repo, path), lines.join("\n"));
    const author = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"];
    git(repo, ...author, "commit", "--no-verify", "--no-gpg-sign", "-m", "Edit one line", path);
    return true;
  }
  return false;
}

const untracked = (repo) => git(repo, "ls-files", "-z", "--others", "--directory").split("\0");

/** Gives a function that removes the files that have appeared since, and undoes edits. */
export function tidier(repo) {
  const before = new Set(untracked(repo));
  return (place = "HEAD") => {
    git(repo, "checkout", "--force", place);
    for (const path of untracked(repo).filter((path) => path && !before.has(path)))
      rmSync(join(repo, path), { recursive: true });
  };
}

/** Does the work at a commit, then puts the clone back and removes the files that have appeared. */
export async function atCommit(repo, commit, work) {
  if (git(repo, "status", "--porcelain", "--untracked-files=no"))
    throw new Error(`${repo} has uncommitted changes`);
  const place = git(repo, "branch", "--show-current") || git(repo, "rev-parse", "HEAD");
  const tidy = tidier(repo);

  git(repo, "checkout", "--detach", commit);
  try {
    return await work();
  } finally {
    tidy(place);
  }
}
