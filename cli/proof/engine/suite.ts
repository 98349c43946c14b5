import { stripVTControlCharacters } from "node:util";
import { mask } from "../../../core/platform/masking/masking.ts";
import { shorten } from "../../../core/platform/wording.ts";
import type { Wired } from "../../../core/proof/breaks/break.ts";
import { touchedPaths } from "../../../core/proof/files.ts";
import type { Finding, Proof } from "../../../core/proof/findings/finding.ts";
import { written } from "../../../core/proof/findings/succession.ts";
import { labelOf } from "../../../core/proof/matching.ts";
import { hasFailed } from "../../../core/proof/reports/report.ts";
import { provesJob } from "../../forges/ci.ts";
import { shellWords } from "../../platform/terminal.ts";
import type { Change, Changed } from "../change.ts";
import type { Memory } from "../memory.ts";
import type { Package, Runner } from "../packages.ts";
import type { Copy } from "../scratch.ts";
import type { Run, RunRequest, Session, TestResult } from "../tools/tool.ts";

/** What every package of one proof shares. */
export interface Setting {
  change: Change;
  /** Where installed packages are read from. */
  installed: string;
  cache: string;
  memory: Memory;
  signal: AbortSignal;
  /** For a run of unbroken code. */
  timeoutMs: number;
  /** For all the breaks of a package. */
  budgetMs: number;
  say(line: string): void;
  /** How many of the lines have been tried. */
  count(done: number, all: number): void;
}

export type Notes = Pick<Proof, "findings" | "flaky" | "proved" | "untried" | "faults">;

export function noNotes(): Notes {
  const proved = { testsPassed: 0, linesRun: 0, breaksNoticed: 0, remembered: 0, newTests: [] };
  return { findings: [], flaky: [], proved, untried: [], faults: [] };
}

interface Once {
  timeoutMs?: number;
  /** Run failures again, and mark as `retried` those that do not fail twice. */
  retrying?: boolean;
}

export interface Rewirable extends Wired {
  rewire?(without: ReadonlySet<number>): Promise<string>;
}

/** The repository's code runs with this, so it holds no credential that could speak to Assay. */
export function testEnvironment(): Record<string, string> {
  // A git hook's variables would lead a test's own git commands to the user's repository.
  const withheld =
    /^(?:ASSAY_\w*(?:TOKEN|KEY)|NODE_TEST_CONTEXT|GIT_(?:DIR|WORK_TREE|INDEX_FILE|PREFIX))$/;
  const kept = Object.entries(process.env).filter(
    ([name]) => !withheld.test(name) && !provesJob(name),
  );
  return { ...Object.fromEntries(kept), CI: "true" };
}

const inlineTests = /^#\[cfg\(test\)\]\s*(?:pub )?mod \w+ \{/m;

/** Rust keeps tests at the end of the file that they test. */
export function splitInlineTests(path: string, text: string): [code: string, tests: string] {
  const at = path.endsWith(".rs") ? text.search(inlineTests) : -1;
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at)];
}

/** One package's tests, which can be run on any mixture of the base and the head. */
export class Suite {
  readonly setting: Setting;
  readonly folder: string;
  readonly tool: Runner;
  readonly files: Changed[];
  readonly notes: Notes;
  readonly #sessions = new Set<Session>();
  readonly #texts = new Map<string, Promise<string>>();
  #blobs: Promise<Map<string, string>> | undefined;

  constructor(setting: Setting, { folder, tool, files }: Package, notes = noNotes()) {
    this.setting = setting;
    this.folder = folder;
    this.tool = tool;
    this.files = files;
    this.notes = notes;
  }

  /** A file at one end of the change, or "". */
  text(side: "base" | "head", path: string): Promise<string> {
    const { change } = this.setting;
    const name = `${change[side]}:${path}`;
    const text =
      this.#texts.get(name) ?? change.scratch.git(["cat-file", "blob", name]).catch(() => "");
    this.#texts.set(name, text);
    return text;
  }

  /** For each path of the whole change, its modes and objects at both ends. */
  blobs(): Promise<Map<string, string>> {
    const { scratch, base, head } = this.setting.change;
    this.#blobs ??= scratch.git(["diff-tree", "-r", "-z", base, head]).then((listed) => {
      const entries = listed.matchAll(/([^\0]+)\0([^\0]+)\0/gy);
      return new Map(entries.map(([, ids = "", path = ""]) => [path, ids]));
    });
    return this.#blobs;
  }

  /** Its `use` names its folder. */
  copy(side: "base" | "head", use: string = side): Promise<Copy> {
    const { change } = this.setting;
    return change.scratch.copy(change[side], change.commit, use);
  }

  /** The head, with these files as the base has them, but for one half of each that holds both code and tests. */
  async mixture(fromBase: Changed[], halved: Changed[], baseHalf: "code" | "tests"): Promise<Copy> {
    const copy = await this.copy("head", `old-${baseHalf}`);
    await copy.restore(this.setting.change.base, touchedPaths(fromBase));
    for (const { path, oldPath } of halved) {
      const base = splitInlineTests(path, await this.text("base", oldPath));
      const head = splitInlineTests(path, await this.text("head", path));
      copy.write(path, baseHalf === "code" ? base[0] + head[1] : head[0] + base[1]);
    }
    return copy;
  }

  async open(copy: Copy, wired: Rewirable[] = []): Promise<Session> {
    const { installed: checkout, cache, signal } = this.setting;
    signal.throwIfAborted();
    const env = testEnvironment();
    const rewire = async (path: string, without: ReadonlySet<number>): Promise<string> =>
      wired.find((file) => file.path === path)?.rewire?.(without) ?? copy.text(path);
    const { root } = copy;
    const site = { checkout, root, folder: this.folder, cache, env, wired, rewire, signal };
    const session = await this.tool.open(site);
    this.#sessions.add(session);
    return session;
  }

  /** One run of plain code, in a session of its own. */
  async runOnce(copy: Copy, select: RunRequest["select"], how: Once = {}): Promise<Run> {
    const { timeoutMs = this.setting.timeoutMs, retrying } = how;
    const session = await this.open(copy);
    const run = await session.run({ select, timeoutMs });

    const failed = retrying ? run.tests.filter(hasFailed) : [];
    if (failed.length > 0) {
      const files = [...new Set(failed.map(({ file }) => file))];
      const again = await session.run({ select: { files }, timeoutMs, fresh: true });
      const still = new Set(again.tests.filter(hasFailed).map(({ id }) => id));
      for (const test of failed) test.retried = still.has(test.id) ? undefined : true;
    }
    this.#sessions.delete(session);
    await session.close();
    return run;
  }

  /** As `runOnce`, unless a run on which all of `key` was the same is remembered. */
  async remembered(
    key: unknown[],
    copy: () => Promise<Copy>,
    select: RunRequest["select"],
    how?: Once,
  ): Promise<Run> {
    const { memory } = this.setting;
    const whole = [this.folder, this.tool.command(), key, select];
    const known = memory.recall<Run>(whole);
    if (known) return known;

    const run = await this.runOnce(await copy(), select, how);
    // What did not load may only have lacked a package, which can be installed by the next run.
    if (!run.fault && !run.timedOut && run.unloaded.length === 0) memory.keep(whole, run);
    return run;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#sessions].map((session) => session.close()));
    this.#sessions.clear();
  }

  /** For the repository's root. */
  command(test?: TestResult): string {
    const command = mask(this.tool.command(test));
    return this.folder ? `cd ${shellWords([this.folder])} && ${command}` : command;
  }

  /** A tool's words, with no credential, colour or path of a copy. */
  quote(said: string): string {
    const { folder } = this.setting.change.scratch;
    const [first = "", ...rest] = stripVTControlCharacters(said).split(folder);
    const placed = first + rest.map((part) => part.replace(/^\/[a-z-]+-\d+\/[^/]+\//, "")).join("");
    return shorten(mask(placed).replaceAll(/\s+/g, " ").trim(), 400);
  }

  /** A test that names no file is put at the change's first. */
  async place(side: "base" | "head", test: TestResult): Promise<Proof["flaky"][number]> {
    const { line } = written(test, await this.text(side, test.file));
    const path = test.file || (this.files[0]?.path ?? "");
    return { path, line: line ?? 1, test: this.quote(labelOf(test)) };
  }

  find(finding: Finding): void {
    this.notes.findings.push(finding);
  }

  leave(path: string, reason: string): void {
    const { untried } = this.notes;
    const entry = { path: path || this.folder || ".", reason };
    if (!untried.some((one) => one.path === entry.path && one.reason === reason))
      untried.push(entry);
  }
}
