import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { promisify } from "node:util";
import { reviewLimits } from "../../core/platform/limits.ts";
import { CliError } from "./terminal.ts";

interface GitFailure {
  code?: string | number;
  stderr?: Buffer;
}

export class TooLarge extends CliError {}

export const run = promisify(execFile);

export async function gitBytes(
  folder: string,
  args: string[],
  input = "",
  maxBuffer: number = reviewLimits.suppliedSourceBytes,
  env: Record<string, string> = {},
): Promise<Buffer> {
  const settings = ["-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=false"];
  const running = run("git", [...settings, ...args], {
    cwd: folder,
    encoding: "buffer",
    maxBuffer,
    env: { ...process.env, ...env },
  });
  // Git may fail before it has read its input, and then says why itself.
  running.child.stdin?.on("error", () => {}).end(input);
  try {
    return (await running).stdout;
  } catch (error) {
    const { code, stderr: said = "" } = error as GitFailure;
    const stderr = said.toString();
    if (code === "ENOENT") throw new CliError("git is not installed, or not on the PATH.");
    if (code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") {
      const megabytes = reviewLimits.suppliedSourceBytes / 1024 / 1024;
      throw new TooLarge(`The change is past the limit of ${megabytes} MB. Review fewer commits.`);
    }
    throw new CliError(`git: ${stderr.trim().replace(/^fatal: /, "") || `exit code ${code}`}`);
  }
}

export const git = async (folder: string, ...args: string[]) =>
  (await gitBytes(folder, args)).toString();

export const gitLine = async (folder: string, ...args: string[]) =>
  (await git(folder, ...args)).trimEnd();

export async function repositoryTop(folder: string): Promise<string> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new CliError(`${folder} is not a folder.`);
  }
  return gitLine(folder, "rev-parse", "--show-toplevel").catch(async (error: unknown) => {
    if ((await gitLine(folder, "rev-parse", "--is-bare-repository")) !== "true") throw error;
    return gitLine(folder, "rev-parse", "--absolute-git-dir");
  });
}

export interface Blob {
  path: string;
  id: string;
  size: number;
}

/** Each file's bytes by its path, from one process. */
export async function contentsOf(folder: string, blobs: Blob[]): Promise<Map<string, Buffer>> {
  const read = new Map<string, Buffer>();
  if (blobs.length === 0) return read;

  const ids = blobs.map(({ id }) => `${id}\n`).join("");
  const contents = await gitBytes(folder, ["cat-file", "--batch"], ids, Infinity);
  let at = 0;
  for (const { path, size } of blobs) {
    const start = contents.indexOf("\n", at) + 1;
    read.set(path, contents.subarray(start, start + size));
    at = start + size + 1;
  }
  return read;
}

/** Every file and link of a tree. Submodules are left out. */
export async function treeOf(folder: string, tree: string): Promise<(Blob & { link: boolean })[]> {
  const listed = await gitBytes(folder, ["ls-tree", "-r", "-z", "--long", tree], "", Infinity);
  return fieldsOf(listed.toString()).flatMap((entry) => {
    const [, mode, id, size, path] = /^(\d+) blob (\w+) +(\d+)\t(.*)$/s.exec(entry) ?? [];
    return id && path ? { path, id, size: Number(size), link: mode === "120000" } : [];
  });
}

/**
 * Those of the files that are there and fit the limits in bytes, the first named first. Each is
 * named, and returned, as `TREE:PATH`.
 */
export async function readNamed(
  folder: string,
  names: string[],
  limits: BlobLimits,
): Promise<Map<string, Buffer>> {
  const named = names.filter((name) => !name.includes("\n"));
  if (named.length === 0) return new Map();

  const listed = await gitBytes(folder, ["cat-file", "--batch-check"], `${named.join("\n")}\n`);
  const entries = listed.toString().split("\n");
  const spent = new Map<string, number>();
  const found = named.flatMap((path, index) => {
    const [, id, digits] = /^(\w+) blob (\d+)$/.exec(entries[index] ?? "") ?? [];
    const size = Number(digits);
    const tree = path.slice(0, path.indexOf(":"));
    const total = (spent.get(tree) ?? 0) + size;
    if (!id || size > limits.each || total > limits.all) return [];
    spent.set(tree, total);
    return { path, id, size };
  });
  return contentsOf(folder, found);
}

/** For one file, and for all the files of one tree. */
interface BlobLimits {
  each: number;
  all: number;
}

export async function readBlobs(
  folder: string,
  tree: string,
  paths: string[],
  limits: BlobLimits,
): Promise<Map<string, Buffer>> {
  const read = await readNamed(
    folder,
    paths.map((path) => `${tree}:${path}`),
    limits,
  );
  return new Map([...read].map(([name, bytes]) => [name.slice(tree.length + 1), bytes]));
}

/** The commit that each name stands for, from one process. */
export async function commitsNamed(folder: string, ...names: string[]): Promise<(string | null)[]> {
  const asked = names.map((name) => `${name.replaceAll("\n", " ")}^{commit}\n`).join("");
  // Git gives up on some names, such as the upstream of a branch that has none.
  const listed = await gitBytes(folder, ["cat-file", "--batch-check"], asked).catch(() => null);
  if (!listed && names.length > 1) {
    return Promise.all(names.map((name) => commitNamed(folder, name)));
  }
  const lines = listed?.toString().split("\n") ?? [];
  return names.map((_, index) => /^(\w+) commit \d+$/.exec(lines[index] ?? "")?.[1] ?? null);
}

export async function commitNamed(folder: string, name: string): Promise<string | null> {
  return (await commitsNamed(folder, name))[0] ?? null;
}

export const fieldsOf = (listed: string): string[] => listed.split("\0").slice(0, -1);

export async function filesUnder(folder: string, tree: string, path: string): Promise<string[]> {
  return fieldsOf(await git(folder, "ls-tree", "-r", "-z", "--name-only", tree, "--", path));
}

/** The top of a repository, and the commit that each name stands for. One process tells both, unless it fails. */
export async function locate(
  repository: string,
  ...names: string[]
): Promise<{ folder: string; commits: (string | null)[] }> {
  const plain = names.every((name) => /^\w[\w/~^-]*$/.test(name));
  const asked = ["rev-parse", "--show-toplevel", ...names.map((name) => `${name}^{commit}`), "--"];
  const printed = plain ? await git(repository, ...asked).catch(() => "") : "";
  const [folder, ...commits] = printed.split("\n").slice(0, -2);
  if (folder && commits.length === names.length && commits.every((sha) => /^\w+$/.test(sha)))
    return { folder, commits };

  return {
    folder: await repositoryTop(repository),
    commits: await commitsNamed(repository, ...names),
  };
}

export class ParentMissing extends CliError {}

function noCommit(name: string): CliError {
  return new CliError(
    name === "HEAD" ? "The repository has no commit yet." : `"${name}" names no commit here.`,
  );
}

export const emptyTree = (folder: string) =>
  gitLine(folder, "hash-object", "-t", "tree", "--stdin");

/** A shallow clone hides a parent, and its first commit would seem to add every file. */
async function parentOf(folder: string, commit: string): Promise<string | null> {
  const [header = ""] = (await git(folder, "cat-file", "commit", commit)).split("\n\n");
  const parent = /^parent (\w+)$/m.exec(header)?.[1];
  if (!parent || (await commitNamed(folder, parent))) return parent ?? null;
  throw new ParentMissing(
    `The parent of ${commit.slice(0, 7)} is not in this shallow clone. Run \`git fetch --deepen=1\`.`,
  );
}

interface Ends {
  /** The top of the repository. */
  folder: string;
  /** The older end as it was named. Null for a first commit. */
  from: string | null;
  base: string;
  head: string;
}

/** A range is read as a pull request is: what HEAD has done since it parted from BASE. */
export async function endsOf(repository: string, range: string): Promise<Ends> {
  const ends = /^(.*?)\.{2,3}(.*)$/.exec(range);
  const newer = ends ? ends[2] || "HEAD" : range;
  const older = ends ? ends[1] || "HEAD" : `${range}^`;
  const {
    folder,
    commits: [head, named],
  } = await locate(repository, newer, older);
  if (!head) throw noCommit(newer);
  if (ends && !named) throw noCommit(older);
  const from = named ?? (await parentOf(folder, head));

  const shared = (other: string) =>
    gitLine(folder, "merge-base", other, head).catch(() => {
      throw new CliError(`The ends of ${range} share no history here. Is the clone shallow?`);
    });
  const base = from === null ? await emptyTree(folder) : ends ? await shared(from) : from;
  return { folder, from, base, head };
}
