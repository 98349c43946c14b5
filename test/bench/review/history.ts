import { execaSync } from "execa";
import { skipReason } from "../../../core/platform/diffs/paths.ts";

const pushLinesAtMost = 40;
const sourceFile = /\.(?:[jt]sx?|py|go|rs|java|kt|rb|php|cs|swift|c|cpp)$/;

function commitsOf(git) {
  const log = git(
    "log",
    "--no-merges",
    "--no-renames",
    "-n",
    "500",
    "--numstat",
    "--format=%x00%H",
  );
  return log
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

/**
 * A pull request's life, made of a repository's own commits: the commit nearest to 200 lines opens
 * it, and eight small changes to other source files, each from another commit, are pushed to it.
 */
export function pullRequestFrom(folder) {
  const run = (args) =>
    execaSync("git", args, { cwd: folder, reject: false, stripFinalNewline: false });
  const git = (...args) => run(args).stdout;
  const commits = commitsOf(git);
  const [opening] = commits
    .filter(({ files }) => files.filter(({ path }) => sourceFile.test(path)).length > 1)
    .sort((a, b) => Math.abs(a.lines - 200) - Math.abs(b.lines - 200));

  const taken = new Set(opening?.files.map(({ path }) => path));
  const pushed = [];
  for (const { files } of commits) {
    const small = files.find(
      ({ path, lines }) => lines <= pushLinesAtMost && sourceFile.test(path) && !taken.has(path),
    );
    if (!small || pushed.length === 8) continue;
    taken.add(small.path);
    pushed.push(small);
  }
  if (!opening || pushed.length < 8)
    throw new Error(`${folder} has too little history; give another --repo.`);

  const contents = (files, suffix) =>
    files.map(({ sha, path }) => {
      const shown = run(["show", `${sha}${suffix}:${path}`]);
      return [path, shown.failed ? null : shown.stdout];
    });
  const change = (files) => ({
    message: git("log", "-1", "--format=%B", files[0].sha).trim(),
    files: Object.fromEntries(contents(files, "")),
  });
  return {
    base: Object.fromEntries(
      contents([...opening.files, ...pushed], "^").filter(([, text]) => text !== null),
    ),
    opening: { ...change(opening.files), sha: opening.sha, lines: opening.lines },
    bursts: [pushed.slice(0, 3), pushed.slice(3, 6), pushed.slice(6)].map((burst) =>
      burst.map((file) => change([file])),
    ),
  };
}
