import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Packet } from "../../core/packets/packet.ts";
import { proofOfWork } from "../attempts/proof.ts";
import { CliError } from "../terminal/error.ts";
import { type Clone, noteFile, removeWorktree, type WorktreeNote } from "./clone.ts";
import { type Git, gitIn, succeeds } from "./git.ts";

/** One attempt's checkout. Git is told where its own folder is, since the agent can rewrite `.git`. */
export class Worktree {
  readonly folder: string;
  readonly #clone: Clone;
  readonly #note: WorktreeNote;
  readonly #git: Git;

  constructor(clone: Clone, note: WorktreeNote) {
    this.folder = join(clone.workFolder, note.attemptId, "tree");
    this.#clone = clone;
    this.#note = note;
    this.#git = gitIn(this.folder, [
      ...clone.identity,
      `--git-dir=${note.gitFolder}`,
      `--work-tree=${this.folder}`,
    ]);
  }

  /** Starts from the branch of earlier attempts, or else from the packet's base, or the remote's. */
  static async add(clone: Clone, attemptId: string, { branch, base }: Packet): Promise<Worktree> {
    const { git, remote, baseBranch, workFolder, alone } = clone;
    if (branch === baseBranch) throw new CliError(`The runner never pushes to ${baseBranch}.`);

    const refs = `refs/assay/${attemptId}`;
    const beneath = base ? [base.head, ...base.merge] : [];
    await git([
      ...["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--refmap="],
      ...["--", remote, `+refs/heads/${baseBranch}:${refs}/base`],
      // A pattern may match nothing, where a plain name would fail.
      `+refs/heads/${branch}*:${refs}/own*`,
      ...beneath.map((head, index) => `+${head}:${refs}/beneath-${index}`),
    ]);
    const own = await git(["rev-parse", "--verify", `${refs}/own`]).catch(() => null);
    const folder = join(workFolder, attemptId, "tree");
    await alone(() =>
      git(["worktree", "add", "--quiet", "--detach", folder, own || base?.head || `${refs}/base`]),
    );

    const gitFolder = resolve(
      folder,
      readFileSync(join(folder, ".git"), "utf8").replace("gitdir:", "").trim(),
    );
    const worktree = new Worktree(clone, {
      attemptId,
      pid: process.pid,
      gitFolder,
      start: "",
      ignored: [],
    });
    try {
      for (const head of beneath) await worktree.#git(["merge", "--quiet", "--no-edit", head]);
    } catch (error) {
      await worktree.remove();
      throw error;
    }
    worktree.#save({ start: await worktree.#git(["rev-parse", "HEAD"]) });
    return worktree;
  }

  #save(changes: Partial<WorktreeNote>): void {
    Object.assign(this.#note, changes);
    writeFileSync(join(this.folder, "..", noteFile), JSON.stringify(this.#note));
  }

  /** What the setup left behind is not the agent's work, and may hold credentials. */
  async ignoreUntracked(): Promise<void> {
    const listed = await this.#git([
      "ls-files",
      "-z",
      "--others",
      "--exclude-standard",
      "--directory",
      "--no-empty-directory",
    ]);
    this.#save({ ignored: [...this.#note.ignored, ...listed.split("\0").filter(Boolean)] });
  }

  /** Git would follow a submodule's own configuration, which a contained agent could have written. */
  async ignoreSubmodules(): Promise<void> {
    const entries = (await this.#git(["ls-files", "-z", "--stage"])).split("\0");
    const paths = entries.flatMap((entry) => /^160000 .*?\t(.*)/s.exec(entry)?.[1] ?? []);
    this.#save({ ignored: [...this.#note.ignored, ...paths] });
  }

  proof(): Promise<string> {
    return proofOfWork(this.#git);
  }

  /**
   * Commits what the agent left, and gives the new head, or null if nothing changed. The head always
   * descends from the start, so that pushing it never needs force.
   */
  async commit(message: string): Promise<string | null> {
    const { start, ignored } = this.#note;
    // `git add` fails when told to exclude a path that `.gitignore` has come to cover.
    const covered = await this.#git(["check-ignore", "-z", "--stdin"], ignored.join("\0")).catch(
      () => "",
    );
    const excluded = new Set(ignored).difference(new Set(covered.split("\0")));
    const pathspecs = [".", ...[...excluded].map((path) => `:(exclude,literal)${path}`)].join("\0");
    await this.#git(["add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"], pathspecs);
    const tree = await this.#git(["write-tree"]);

    const descends = await succeeds(this.#git(["merge-base", "--is-ancestor", start, "HEAD"]));
    const parent = descends ? await this.#git(["rev-parse", "HEAD"]) : start;
    const same = tree === (await this.#git(["rev-parse", `${parent}^{tree}`]));
    const head = same ? parent : await this.#git(["commit-tree", tree, "-p", parent], message);
    return head === start ? null : head;
  }

  /** The head that earlier attempts pushed, with its bases merged in. Null on a first attempt. */
  async inherited(): Promise<string | null> {
    const { attemptId, start } = this.#note;
    return (await succeeds(this.#git(["rev-parse", "--verify", `refs/assay/${attemptId}/own`])))
      ? start
      : null;
  }

  async push(head: string, branch: string): Promise<void> {
    const { git, remote } = this.#clone;
    await git(["push", "--quiet", "--", remote, `${head}:refs/heads/${branch}`]);
  }

  /** Keeps work that could not be pushed, and gives the ref that holds it. */
  async keep(head: string): Promise<string> {
    const ref = `refs/assay/kept/${this.#note.attemptId}`;
    await this.#clone.git(["update-ref", ref, head]);
    return ref;
  }

  remove(): Promise<void> {
    return removeWorktree(this.#clone, this.#note.attemptId, this.#note.gitFolder);
  }
}
