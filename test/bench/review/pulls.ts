import { basename } from "node:path";
import { execaSync } from "execa";
import { contentsOf, treeOf } from "../../../cli/platform/git.ts";
import { hasBinaryName, skipReason } from "../../../core/platform/diffs/paths.ts";

const pullLines = { least: 150, most: 250 };
const pushLinesAtMost = 40;
const pushes = 8;
const sourceFile = /\.(?:[jt]sx?|py|go|rs|java|kt|rb|php|cs|swift|c|cpp)$/;
const mergedPull = /^Merge pull request #(\d+)|\(#(\d+)\)$/;

const gitIn =
  (folder) =>
  (...args) =>
    execaSync("git", args, { cwd: folder }).stdout;

/** Each commit's files against its first parent, less those that no model reads. */
function changesOf(git, ...range) {
  const options = ["--diff-merges=first-parent", "--no-renames", "--numstat", "--format=%x00%H"];
  return git("log", ...options, ...range)
    .split("\0")
    .slice(1)
    .map((entry) => {
      const [sha, ...rows] = entry.split("\n").filter(Boolean);
      const files = rows
        .map((row) => row.split("\t"))
        .map(([added, removed, path]) => ({ sha, path, lines: Number(added) + Number(removed) }))
        .filter(({ path, lines }) => lines > 0 && !path.startsWith('"') && !skipReason(path));
      return { sha, files, lines: files.reduce((sum, { lines }) => sum + lines, 0) };
    });
}

/** A clone's merged pull requests of about 200 lines in two source files or more, newest first. */
function* pullsOf(folder) {
  const git = gitIn(folder);
  for (const row of git("log", "--format=%H %s").split("\n")) {
    const [, merged, squashed] = mergedPull.exec(row.slice(41)) ?? [];
    if (!merged && !squashed) continue;

    const [change] = changesOf(git, "-1", row.slice(0, 40));
    const sized = change.lines >= pullLines.least && change.lines <= pullLines.most;
    if (sized && change.files.filter(({ path }) => sourceFile.test(path)).length > 1)
      yield { ...change, folder, name: `${basename(folder)}#${merged ?? squashed}` };
  }
}

/** One from each clone in turn, until there are `count`. */
export function choosePulls(folders, count) {
  const chosen = [];
  const turns = folders.map(pullsOf);
  while (chosen.length < count) {
    const clone = turns.shift();
    if (!clone)
      throw new Error(`The clones have ${chosen.length} such pull requests, not ${count}.`);

    const { value } = clone.next();
    if (value) chosen.push(value);
    if (value) turns.push(clone);
  }
  return chosen;
}

/**
 * A pull request's life: the whole repository before it, its own change, and as later pushes the
 * clone's last eight small changes to other source files, each from another commit.
 */
export async function lifeOf({ folder, sha, files }) {
  const git = gitIn(folder);
  const tree = await treeOf(folder, `${sha}^`);
  const blobs = tree.filter(({ path, link }) => !link && !hasBinaryName(path));
  const base = Object.fromEntries(await contentsOf(folder, blobs));

  const taken = new Set(files.map(({ path }) => path));
  const isFree = ({ path, lines }) =>
    lines <= pushLinesAtMost && sourceFile.test(path) && !taken.has(path) && path in base;
  const pushed = [];
  for (const { files } of changesOf(git, "--no-merges", "-n", "100", `${sha}^`)) {
    const small = pushed.length < pushes && files.find(isFree);
    if (!small) continue;
    taken.add(small.path);
    pushed.push(small);
  }
  if (pushed.length < pushes) throw new Error(`${folder} has too little history before ${sha}.`);

  const contents = (files, suffix) =>
    files.map(({ sha, path }) => {
      const options = { cwd: folder, reject: false, stripFinalNewline: false };
      const shown = execaSync("git", ["show", `${sha}${suffix}:${path}`], options);
      return [path, shown.failed ? null : shown.stdout];
    });
  // A merge commit has the pull request's title under its own subject.
  const messageOf = (sha) =>
    git("log", "-1", "--format=%B", sha)
      .replace(/^Merge pull request .*\n\n(?=.)/, "")
      .trim();
  const change = (files) => ({
    message: messageOf(files[0].sha),
    files: Object.fromEntries(contents(files, "")),
  });
  const before = Object.entries({ ...base, ...Object.fromEntries(contents(pushed, "^")) });
  return {
    base: Object.fromEntries(before.filter(([, text]) => text !== null)),
    opening: change(files),
    bursts: [pushed.slice(0, 3), pushed.slice(3, 6), pushed.slice(6)].map((burst) =>
      burst.map((file) => change([file])),
    ),
  };
}
