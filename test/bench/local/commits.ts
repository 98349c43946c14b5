import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execaSync } from "execa";
import { scratchFolder } from "../../support/cli.ts";

/** By lines added and removed. */
export const sizes = { small: [1, 50], large: [500, 5000] };

const git = (cwd, args, options) => execaSync("git", args, { cwd, ...options }).stdout;

/** The newest commits of each size that have one parent and leave a file to read. */
export function chooseCommits(clone, count) {
  const oneParent = ["--min-parents=1", "--max-parents=1", "--max-count=500"];
  const commits = git(clone, ["log", ...oneParent, "--format=%x00%H", "--shortstat"])
    .split("\0")
    .slice(1)
    .filter((entry) => entry.includes("insertion"))
    .map((entry) => ({
      clone,
      commit: entry.split("\n")[0],
      lines: entry
        .matchAll(/(\d{1,9}) (?:insertion|deletion)/g)
        .reduce((sum, [, lines]) => sum + Number(lines), 0),
    }));

  return Object.entries(sizes).flatMap(([size, [least, most]]) =>
    commits
      .filter(({ lines }) => lines >= least && lines <= most)
      .slice(0, count)
      .map((commit) => ({ ...commit, size })),
  );
}

/** A folder with the files that the commit adds or changes, as it leaves them. */
export function changedFiles({ clone, commit }) {
  const folder = scratchFolder();
  const listing = ["diff", "--name-only", "-z", "--diff-filter=d", "--ignore-submodules"];
  const paths = git(clone, [...listing, `${commit}~1`, commit])
    .split("\0")
    .filter(Boolean);
  for (const path of paths) {
    const bytes = git(clone, ["cat-file", "blob", `${commit}:${path}`], { encoding: "buffer" });
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes);
  }
  return { folder, paths };
}
