import { sha256 } from "../../../core/platform/digest.ts";

type ReadGit = (args: string[], input?: string) => Promise<string>;

/** The state of a working tree in a few lines. Equal states give equal text; git is only read. */
export async function proofOfWork(git: ReadGit): Promise<string> {
  const diff = ["diff", "HEAD", "--no-ext-diff", "--no-textconv", "--ignore-submodules"];
  const [head, changes, untracked] = await Promise.all([
    git(["rev-parse", "HEAD"]),
    git([...diff, "--shortstat", "--patch"]),
    git(["ls-files", "--others", "--exclude-standard"]),
  ]);
  // A link to nowhere or a nested repository cannot be hashed, and the names then stand alone.
  const contents =
    untracked &&
    (await git(["hash-object", "--no-filters", "--stdin-paths"], untracked).catch(() => ""));
  return [
    `HEAD ${head}`,
    changes.split("\n", 1)[0]?.trim() || "no tracked file changed",
    `${untracked ? untracked.split("\n").length : 0} new files`,
    `sha256:${sha256([changes, untracked, contents].join("\0"))}`,
  ].join("\n");
}
