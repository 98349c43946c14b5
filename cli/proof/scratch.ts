import { spawn } from "node:child_process";
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { digestOf } from "../../core/platform/digest.ts";
import { commitNamed, fieldsOf, git, gitBytes } from "../platform/git.ts";
import { linkPackages } from "./tools/node/packages.ts";

const installFolders = ["node_modules", ".venv", "venv", "vendor"];
/** Never part of the work, even where no `.gitignore` says so. */
const litter = ["node_modules", ".venv", "__pycache__", ".pytest_cache"];
const settings = [
  "core.hooksPath=/dev/null",
  "core.splitIndex=false",
  "core.sparseCheckout=false",
  "core.fsmonitor=false",
  "core.safecrlf=false",
  "submodule.recurse=false",
].flatMap((setting) => ["-c", setting]);

/** Removes a folder when this process ends in any way: it waits on a pipe that only our end closes. */
function sweepAfterExit(folder: string): () => void {
  if (process.platform === "win32") return () => {};
  const script = 'read -r _ || { sleep 1; rm -rf "$0"; }';
  const sweeper = spawn("/bin/sh", ["-c", script, folder], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  sweeper.stdin.on("error", () => {});
  sweeper.unref();
  return () => sweeper.stdin.end("\n");
}

/** A tool that this process still holds open may know a folder's earlier files by their paths. */
const usedFolders = new Set<string>();

/** The same for each proof of a checkout, if it is free: the caches of Go and Jest go by path. */
function newFolderFor(checkout: string): string {
  const usual = join(tmpdir(), `assay-prove-${digestOf(checkout).slice(-8)}`);
  if (usedFolders.has(usual)) return mkdtempSync(`${usual}-`);
  usedFolders.add(usual);
  try {
    mkdirSync(usual, { mode: 0o700 });
    return usual;
  } catch {
    return mkdtempSync(`${usual}-`);
  }
}

/**
 * A temporary folder for copies of a repository. Git is given an index and a store of objects in
 * here, so nothing is written to the repository or registered in it.
 */
export class Scratch {
  readonly folder: string;
  readonly checkout: string;
  readonly #dismissSweeper: () => void;
  readonly #objects: string;
  readonly #own: { objects: string; index: string };
  readonly #made = new Map<string, number>();

  static async beside(checkout: string): Promise<Scratch> {
    const paths = await git(checkout, "rev-parse", "--git-path", "objects", "--git-path", "index");
    const [objects = "", index = ""] = paths.split("\n").map((path) => resolve(checkout, path));
    return new Scratch(checkout, { objects, index });
  }

  private constructor(checkout: string, own: { objects: string; index: string }) {
    this.checkout = checkout;
    this.#own = own;
    this.folder = realpathSync(newFolderFor(checkout));
    this.#dismissSweeper = sweepAfterExit(this.folder);
    this.#objects = join(this.folder, "objects");
    mkdirSync(join(this.#objects, "info"), { recursive: true });
    writeFileSync(join(this.#objects, "info/alternates"), `${own.objects}\n`);
  }

  /** A path in here that nothing else has. */
  place(name: string): string {
    const count = (this.#made.get(name) ?? 0) + 1;
    this.#made.set(name, count);
    return join(this.folder, `${name}-${count}`);
  }

  /** Git in the checkout, which also sees the objects of uncommitted work. */
  async git(args: string[], env: Record<string, string> = {}, input = ""): Promise<string> {
    const stores = { GIT_OBJECT_DIRECTORY: this.#objects, ...env };
    return String(await gitBytes(this.checkout, [...settings, ...args], input, Infinity, stores));
  }

  /** The checkout as it stands, with untracked files, as a tree. */
  async snapshot(): Promise<string> {
    const env = { GIT_INDEX_FILE: this.place("index") };
    const ignored = this.place("ignored");
    // Git tells a file that was edited just after it was added by the time of the index.
    if (existsSync(this.#own.index))
      cpSync(this.#own.index, env.GIT_INDEX_FILE, { preserveTimestamps: true });
    writeFileSync(ignored, litter.join("\n"));

    const listing = ["ls-files", "-z", "--others", "--exclude-standard", "--exclude-from", ignored];
    const [untracked] = await Promise.all([this.git(listing), this.git(["add", "--update"], env)]);
    // A repository inside this one is listed as a folder.
    const files = fieldsOf(untracked).filter((path) => !path.endsWith("/"));
    if (files.length > 0)
      await this.git(["update-index", "--add", "-z", "--stdin"], env, `${files.join("\0")}\0`);
    return (await this.git(["write-tree"], env)).trim();
  }

  /** The files of a commit or tree. Tests that ask git find a repository of its own, at `commit`. */
  async copy(tree: string, commit: string, name = "copy"): Promise<Copy> {
    const copy = new Copy(this, join(this.place(name), basename(this.checkout)));
    mkdirSync(join(copy.root, ".git/refs"), { recursive: true });
    copy.write(".git/HEAD", `${commit}\n`);
    copy.write(".git/objects/info/alternates", `${this.#objects}\n`);
    await copy.git(["read-tree", "--reset", "-u", tree]);
    await this.#addSubmodules(this.checkout, copy.root, (args) => copy.git(args));
    return copy;
  }

  /** From the checkout's own clones. One that is not checked out there stays empty here too. */
  async #addSubmodules(
    from: string,
    to: string,
    gitOfCopy: (args: string[]) => Promise<string>,
  ): Promise<void> {
    if (!existsSync(join(to, ".gitmodules"))) return;

    for (const entry of fieldsOf(await gitOfCopy(["ls-files", "-z", "--stage"]))) {
      const [, pinned, path] = /^160000 (\w+) \d\t(.*)$/s.exec(entry) ?? [];
      if (!pinned || !path || !existsSync(join(from, path, ".git"))) continue;

      const clone = join(from, path);
      const env = { GIT_INDEX_FILE: this.place("index"), GIT_WORK_TREE: join(to, path) };
      const inClone = async (args: string[]) =>
        String(await gitBytes(clone, [...settings, ...args], "", Infinity, env));
      mkdirSync(env.GIT_WORK_TREE, { recursive: true });
      await inClone(["read-tree", "--reset", "-u", (await commitNamed(clone, pinned)) ?? "HEAD"]);
      await this.#addSubmodules(clone, env.GIT_WORK_TREE, inClone);
    }
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
    this.#dismissSweeper();
  }
}

/** Files of the repository that can be broken at will. */
export class Copy {
  readonly root: string;
  readonly #scratch: Scratch;

  constructor(scratch: Scratch, root: string) {
    this.#scratch = scratch;
    this.root = root;
  }

  git(args: string[], input?: string): Promise<string> {
    const env = { GIT_INDEX_FILE: join(this.root, ".git/index"), GIT_WORK_TREE: this.root };
    return this.#scratch.git(["--literal-pathspecs", ...args], env, input);
  }

  /** Null for a link, which could lead out of the copy, and for what is not there. */
  bytes(path: string): Buffer | null {
    const file = join(this.root, path);
    return lstatSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file) : null;
  }

  text(path: string): string {
    return this.bytes(path)?.toString() ?? "";
  }

  write(path: string, content: string | Buffer): void {
    mkdirSync(dirname(join(this.root, path)), { recursive: true });
    writeFileSync(join(this.root, path), content);
  }

  /** Puts these paths as they are in a commit or tree. One that it lacks is removed. */
  async restore(tree: string, paths: string[]): Promise<void> {
    if (paths.length === 0) return;
    const options = ["--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul"];
    await this.git(["restore", `--source=${tree}`, ...options], paths.join("\0"));
  }

  /** Lends it what the checkout has installed, so that nothing is installed twice. */
  async linkInstalls(): Promise<void> {
    const checkout = realpathSync.native(this.#scratch.checkout);
    const listing = ["ls-files", "-z", "--others", "--directory"];
    for (const listed of fieldsOf(await this.#scratch.git(listing))) {
      const path = listed.replace(/\/$/, "");
      if (!installFolders.includes(basename(path)) || existsSync(join(this.root, path))) continue;
      const [from, to] = [join(checkout, path), join(this.root, path)];
      mkdirSync(dirname(to), { recursive: true });
      if (basename(path) === "node_modules") linkPackages(from, to, checkout, this.root);
      else symlinkSync(from, to);
    }
  }
}
