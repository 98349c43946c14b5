import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { execaSync } from "execa";
import { CliError } from "../terminal/error.ts";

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
    ...{
      cwd: folder,
      input,
      reject: false,
      stripFinalNewline: false,
      maxBuffer: 256 * 1024 * 1024,
    },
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
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(join(this.#repository, path), link, "junction");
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
