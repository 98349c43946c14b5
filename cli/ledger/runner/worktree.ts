import { cpSync, lstatSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Packet } from "../../../core/ledger/packets/packet.ts";
import type { Contained } from "../../platform/containment/containment.ts";
import { CliError } from "../../platform/terminal.ts";
import { proofOfWork } from "../attempts/proof.ts";
import { adoptCommits, lendRepository } from "./agent-repository.ts";
import { type Clone, noteFile, removeWorktree, type WorktreeNote } from "./clone.ts";
import { type Git, gitIn, onceWorktreesSettle, succeeds } from "./git.ts";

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
    const { remote, baseBranch, workFolder, alone } = clone;
    const git = onceWorktreesSettle(clone.git);
    if (branch === baseBranch) throw new CliError(`The runner never pushes to ${baseBranch}.`);

    const refs = `refs/assay/${attemptId}`;
    const beneath = base ? [base.head, ...base.merge] : [];
    await git([
      "fetch",
      "--quiet",
      "--no-tags",
      "--no-write-fetch-head",
      "--no-auto-gc",
      "--refmap=",
      "--",
      remote,
      `+refs/heads/${baseBranch}:${refs}/base`,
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

  /** Pathspecs for all but the paths that are never committed. */
  get #committable(): string[] {
    return ["--", ...this.#note.ignored.map((path) => `:(exclude,literal)${path}`)];
  }

  /** File by file, since a folder may hold both the setup's files and the agent's. */
  async #untracked(): Promise<string[]> {
    const others = ["ls-files", "-z", "--others", "--exclude-standard"];
    return (await this.#git([...others, ...this.#committable])).split("\0").filter(Boolean);
  }

  #stampOf(path: string): string {
    const file = lstatSync(join(this.folder, path), { throwIfNoEntry: false });
    return file?.isFile() ? `${file.size}@${file.mtimeMs}` : "";
  }

  /** Stages these files, and gives the tree. Git lists a nested repository with a slash. */
  async #treeWith(paths: string[]): Promise<string> {
    const listed = paths.map((path) => `${path.replace(/\/$/, "")}\0`).join("");
    await this.#git(["update-index", "--add", "--replace", "-z", "--stdin"], listed);
    return this.#git(["write-tree"]);
  }

  /** What the setup left behind is not the agent's work, and may hold credentials. */
  async noteSetup(): Promise<void> {
    this.#save({ fromSetup: (await this.#untracked()).map((path) => [path, this.#stampOf(path)]) });
  }

  /** Git would follow a submodule's own configuration, which a contained agent could have written. */
  async ignoreSubmodules(): Promise<void> {
    const entries = (await this.#git(["ls-files", "-z", "--stage"])).split("\0");
    const paths = entries.flatMap((entry) => /^160000 .*?\t(.*)/s.exec(entry)?.[1] ?? []);
    this.#save({ ignored: [...new Set([...this.#note.ignored, ...paths])] });
  }

  /** For a contained agent, which cannot reach the clone's git folder. */
  async lendRepository(): Promise<void> {
    this.#save({ lent: true });
    await lendRepository(this.#clone, this.#note);
  }

  /** Before `commit`. Says so if the agent's commits cannot be read; its files are committed anyway. */
  async adoptCommits(
    contain: ((argv: string[]) => Promise<Contained>) | null,
  ): Promise<string | null> {
    if (!this.#note.lent) return null;
    const place = { folder: join(this.folder, ".."), start: this.#note.start };
    const adopted = contain && (await succeeds(adoptCommits(this.#git, place, contain)));
    await this.ignoreSubmodules();
    return adopted ? null : "The agent's own commits could not be read, so its files go in one.";
  }

  proof(): Promise<string> {
    return proofOfWork(this.#git);
  }

  /**
   * Commits what the agent left, and gives the new head, or null if nothing changed. The head always
   * descends from the start, so that pushing it never needs force.
   */
  async commit(message: string): Promise<string | null> {
    const { start, fromSetup } = this.#note;
    const left = new Map(fromSetup);
    await this.#git(["add", "--update", ...this.#committable]);
    const tree = await this.#treeWith((await this.#untracked()).filter((path) => !left.has(path)));

    const descends = await succeeds(this.#git(["merge-base", "--is-ancestor", start, "HEAD"]));
    const parent = descends ? await this.#git(["rev-parse", "HEAD"]) : start;
    const same = tree === (await this.#git(["rev-parse", `${parent}^{tree}`]));
    const head = same ? parent : await this.#git(["commit-tree", tree, "-p", parent], message);
    return head === start ? null : head;
  }

  /** The commit that would be pushed now. The worktree's head and index are left as they were. */
  async draft(
    message: string,
    contain: ((argv: string[]) => Promise<Contained>) | null,
  ): Promise<string | null> {
    const { gitFolder, lent, start } = this.#note;
    const [index, saved] = [join(gitFolder, "index"), join(gitFolder, "index-before-draft")];
    cpSync(index, saved, { preserveTimestamps: true });
    try {
      await this.adoptCommits(contain);
      return await this.commit(message);
    } finally {
      cpSync(saved, index, { preserveTimestamps: true });
      if (lent) await this.#git(["update-ref", "--no-deref", "HEAD", start]);
    }
  }

  /** Where this requirement's own work begins, earlier attempts' included. */
  async ownBase({ base }: Packet): Promise<string> {
    const { attemptId, start } = this.#note;
    if (!(await this.inherited())) return start;
    return this.#git(["merge-base", base?.head ?? `refs/assay/${attemptId}/base`, start]);
  }

  /** The newest commits and the files of earlier attempts, as git lists them. */
  async earlierWork(packet: Packet): Promise<string> {
    const range = `${await this.ownBase(packet)}..${this.#note.start}`;
    const listed = await Promise.all([
      this.#git(["log", "--no-show-signature", "--format=%h %<(100,trunc)%s", "-10", range]),
      this.#git(["diff", "--no-ext-diff", "--no-textconv", "--stat=100", "--stat-count=30", range]),
    ]);
    const lines = listed.flatMap((text) => text.split("\n"));
    return lines
      .map((line) => line.trim())
      .join("\n")
      .trim();
  }

  /**
   * After `commit`, saves the setup's files that the agent changed, and says so. They are never
   * pushed, since they may still hold credentials.
   */
  async keepChangedSetup(head: string | null): Promise<string | null> {
    const { attemptId, start, fromSetup } = this.#note;
    const left = new Map(fromSetup);
    const changed = (await this.#untracked()).filter(
      (path) => left.has(path) && left.get(path) !== this.#stampOf(path),
    );
    if (changed.length === 0) return null;

    const commit = ["commit-tree", await this.#treeWith(changed), "-p", head ?? start];
    const ref = `refs/assay/kept/${attemptId}-setup`;
    await this.#git(["update-ref", ref, await this.#git(commit, "Changes to the setup's files\n")]);
    const named = `${changed.slice(0, 5).join(", ")}${changed.length > 5 ? " and more" : ""}`;
    return `The agent changed ${named}, which the setup made. That is not pushed, and is kept in this clone as ${ref}.`;
  }

  /** The head that earlier attempts pushed, with its bases merged in. Null on a first attempt. */
  async inherited(): Promise<string | null> {
    const { attemptId, start } = this.#note;
    return (await succeeds(this.#git(["rev-parse", "--verify", `refs/assay/${attemptId}/own`])))
      ? start
      : null;
  }

  /** Without Git LFS, no filter has turned a file into a pointer. */
  async #changesLfsFiles(head: string): Promise<boolean> {
    const { git } = this.#clone;
    const search = ["log", "-1", "--format=%H", "--no-textconv", "-G^oid sha256:"];
    const found = await git([...search, `refs/assay/${this.#note.attemptId}/base..${head}`]);
    return found !== "" && succeeds(git(["lfs", "version"]));
  }

  async push(head: string, branch: string): Promise<void> {
    const { git, remote } = this.#clone;
    // Git LFS uploads from a hook, and the runner runs none.
    if (await this.#changesLfsFiles(head)) await git(["lfs", "push", "--", remote, head]);
    await git(["push", "--quiet", "--", remote, `${head}:refs/heads/${branch}`]);
  }

  /** Keeps work that could not be pushed, and gives the ref that holds it. */
  async keep(head: string, suffix = ""): Promise<string> {
    const ref = `refs/assay/kept/${this.#note.attemptId}${suffix}`;
    await this.#clone.git(["update-ref", ref, head]);
    return ref;
  }

  remove(): Promise<void> {
    return removeWorktree(this.#clone, this.#note.attemptId, this.#note.gitFolder);
  }
}
