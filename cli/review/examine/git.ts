import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { promisify } from "node:util";
import { reviewLimits } from "../../../core/platform/limits.ts";
import { CliError } from "../../platform/terminal.ts";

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
): Promise<Buffer> {
  const settings = ["-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=false"];
  const running = run("git", [...settings, ...args], {
    cwd: folder,
    encoding: "buffer",
    maxBuffer,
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

/** Those of a tree's files that are there and fit the limits in bytes, the first named first. */
export async function readBlobs(
  folder: string,
  tree: string,
  paths: string[],
  limits: { each: number; all: number },
): Promise<Map<string, Buffer>> {
  const named = paths.filter((path) => !path.includes("\n"));
  if (named.length === 0) return new Map();

  const asked = named.map((path) => `${tree}:${path}\n`).join("");
  const listed = await gitBytes(folder, ["cat-file", "--batch-check"], asked);
  const entries = listed.toString().split("\n");
  let room = limits.all;
  const found = named.flatMap((path, index) => {
    const [, id, digits] = /^(\w+) blob (\d+)$/.exec(entries[index] ?? "") ?? [];
    const size = Number(digits);
    if (!id || size > Math.min(limits.each, room)) return [];
    room -= size;
    return { path, id, size };
  });
  return contentsOf(folder, found);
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
