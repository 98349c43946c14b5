import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { execaSync } from "execa";
import { CliError } from "../platform/terminal.ts";

const installFolders = new Set(["node_modules", ".venv", "venv", "vendor"]);

export function git(folder: string, args: string[], input?: string): string {
  const settings = [
    "-c",
    "core.quotePath=false",
    "-c",
    "core.hooksPath=/dev/null",
    "--literal-pathspecs",
  ];
  const ran = execaSync("git", [...settings, ...args], {
    cwd: folder,
    input,
    reject: false,
    stripFinalNewline: false,
    maxBuffer: 256 * 1024 * 1024,
  });
  if (ran.failed)
    throw new CliError(`git ${args[0]} failed: ${ran.stderr?.trim() || ran.shortMessage}`);
  return ran.stdout;
}

export function commitOf(folder: string, revision: string): string {
  try {
    return git(folder, [
      "rev-parse",
      "--verify",
      "--end-of-options",
      `${revision}^{commit}`,
    ]).trim();
  } catch {
    throw new CliError(
      `"${revision}" is not a commit here. In CI, fetch the whole history, not one commit.`,
    );
  }
}

/** A checkout of one commit that can be broken at will, and a folder beside it for reports. */
export class Worktree {
  readonly #repository: string;
  readonly #parent = realpathSync(mkdtempSync(join(tmpdir(), "assay-report-")));
  readonly root = join(this.#parent, "tree");
  readonly output = join(this.#parent, "output");

  constructor(repository: string, head: string) {
    this.#repository = repository;
    git(repository, ["worktree", "add", "--quiet", "--detach", this.root, head]);
    if (existsSync(join(this.root, ".gitmodules")))
      git(this.root, ["submodule", "update", "--init", "--recursive", "--quiet"]);
  }

  /** Lends it what the checkout has installed, so that nothing is installed twice. */
  linkInstalls(): void {
    const ignored = git(this.#repository, [
      "ls-files",
      "-z",
      "--others",
      "--ignored",
      "--exclude-standard",
      "--directory",
    ]);
    for (const listed of ignored.split("\0")) {
      const path = listed.replace(/\/$/, "");
      const link = join(this.root, path);
      if (!installFolders.has(basename(path)) || existsSync(link)) continue;
      if (basename(path) === "node_modules") this.#linkPackages(path);
      else this.#link(path, join(this.#repository, path));
    }
  }

  #link(path: string, target: string): void {
    mkdirSync(dirname(join(this.root, path)), { recursive: true });
    symlinkSync(target, join(this.root, path));
  }

  /** A workspace's own package must lead into the scratch copy, or breaking it would change nothing. */
  #linkPackages(folder: string): void {
    for (const name of readdirSync(join(this.#repository, folder))) {
      const path = join(folder, name);
      const installed = join(this.#repository, path);
      if (!existsSync(installed)) continue;

      const place = relative(this.#repository, realpathSync(installed));
      const own = !place.startsWith("..") && !place.includes("node_modules");
      if (name.startsWith("@")) this.#linkPackages(path);
      else this.#link(path, own ? join(this.root, place) : installed);
    }
  }

  /** Puts these paths as they are in a commit. One that the commit lacks is removed. */
  restore(commit: string, paths: string[]): void {
    const options = ["--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul"];
    git(this.root, ["restore", `--source=${commit}`, ...options], paths.join("\0"));
  }

  remove(): void {
    rmSync(this.#parent, { recursive: true, force: true });
    git(this.#repository, ["worktree", "prune"]);
  }
}
