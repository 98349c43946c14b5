import {
  cpSync,
  createReadStream,
  existsSync,
  globSync,
  mkdirSync,
  realpathSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import type { Contained } from "../../platform/containment/containment.ts";
import { isWithin } from "../../platform/containment/view.ts";
import type { Clone } from "./clone.ts";
import type { Git } from "./git.ts";

const packingMs = 120_000;
const packBytes = 1024 ** 3;

/**
 * A contained agent's git folder, beside its worktree. It borrows the clone's objects and shares
 * nothing else, so its hooks and settings are never read outside the containment.
 */
export const agentsGitFolder = (attemptFolder: string): string => join(attemptFolder, "git");

async function settingsOf({ git, identity }: Clone, start: string): Promise<string> {
  const wanted = "^(user\\.(name|email)|core\\.(autocrlf|eol|filemode)|filter\\.lfs\\..*)$";
  const listed = await git([...identity, "config", "-z", "--get-regexp", wanted]).catch(() => "");
  const format =
    start.length > 40 ? ["core.repositoryformatversion\n1", "extensions.objectformat\nsha256"] : [];
  return [...format, ...listed.split("\0").filter(Boolean)]
    .map((entry) => {
      const [key = "", value = "true"] = entry.split("\n");
      const at = key.lastIndexOf(".");
      return `[${key.slice(0, at)}]\n${key.slice(at + 1)} = ${JSON.stringify(value)}\n`;
    })
    .join("");
}

/** Points the worktree at a repository that has its history, the base branch and the tags. */
export async function lendRepository(
  clone: Clone,
  { attemptId, gitFolder, start }: { attemptId: string; gitFolder: string; start: string },
): Promise<void> {
  const folder = join(clone.workFolder, attemptId);
  const own = agentsGitFolder(folder);
  const base = `refs/assay/${attemptId}/base`;
  const [config, refs] = await Promise.all([
    settingsOf(clone, start),
    clone.git(["for-each-ref", "--format=%(objectname) %(refname)", base, "refs/tags"]),
  ]);

  for (const name of ["objects/info", "refs/remotes/origin"])
    mkdirSync(join(own, name), { recursive: true });
  const files = {
    HEAD: start,
    config,
    "packed-refs": refs.replace(base, () => `refs/remotes/origin/${clone.baseBranch}`),
    "refs/remotes/origin/HEAD": `ref: refs/remotes/origin/${clone.baseBranch}`,
    "objects/info/alternates": join(clone.gitFolder, "objects"),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(own, name), `${text}\n`);
  const copied = [
    ...globSync(["index", "sharedindex.*"], { cwd: gitFolder }).map((name) => [gitFolder, name]),
    ...["shallow", "info/exclude"].map((name) => [clone.gitFolder, name]),
  ] as [string, string][];
  for (const [from, name] of copied.filter((parts) => existsSync(join(...parts))))
    cpSync(join(from, name), join(own, name), { preserveTimestamps: true });
  writeFileSync(join(folder, "tree", ".git"), `gitdir: ${own}\n`);
}

const packing = `export GIT_DIR="$0"; git rev-parse --verify 'HEAD^{commit}' &&
  printf 'HEAD\\n^%s\\n' "$1" | git pack-objects --quiet --revs --stdout`;

/**
 * Makes the agent's last commit the worktree's head. Its repository is read only by a contained
 * git, and what comes out is checked as if it were fetched from a stranger.
 */
export async function adoptCommits(
  git: Git,
  { folder, start }: { folder: string; start: string },
  contain: (argv: string[]) => Promise<Contained>,
): Promise<void> {
  const own = agentsGitFolder(folder);
  const { argv, cwd, env } = await contain(["/bin/sh", "-c", packing, own, start]);
  const { stdout } = await execa(argv[0] as string, argv.slice(1), {
    cwd,
    env,
    extendEnv: false,
    detached: true,
    stdin: "ignore",
    encoding: "buffer",
    stripFinalNewline: false,
    maxBuffer: packBytes,
    timeout: packingMs,
    killSignal: "SIGKILL",
  });
  const head = Buffer.from(stdout.subarray(0, start.length)).toString();
  if (head === start || !/^[0-9a-f]+$/.test(head)) return;

  await git(["index-pack", "--stdin", "--strict"], stdout.subarray(start.length + 1));
  for (const entry of globSync("lfs/objects/*/*/*", { cwd: own, withFileTypes: true })) {
    const file = join(entry.parentPath, entry.name);
    if (entry.isFile() && isWithin(realpathSync(file), realpathSync(own)))
      await git(["lfs", "clean"], createReadStream(file));
  }
  await git(["read-tree", "--reset", "--no-recurse-submodules", head]);
  await git(["update-ref", "--no-deref", "HEAD", head]);
}
