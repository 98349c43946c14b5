import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import pLimit from "p-limit";
import { parseJson } from "../../../core/platform/api/refusal.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import { shorten } from "../../../core/platform/wording.ts";
import { type TestRun, testRun } from "../../../core/review/reproduce/judge.ts";
import {
  type Contain,
  openContainment,
  removeScratch,
} from "../../platform/containment/containment.ts";
import { commitNamed } from "../../platform/git.ts";
import { runGroup } from "../../platform/group.ts";
import { launcher } from "../../platform/launch/build.js";
import { printable } from "../../platform/terminal.ts";
import type { Order } from "../../proof/alone.ts";
import { Scratch } from "../../proof/scratch.ts";

const testsMs = 60_000;
/** With starting and compiling. */
const runMs = 600_000;

/** Build tools would otherwise look for a network, and Maven for the mirror that its settings name. */
const offline = {
  GOPROXY: "off",
  CARGO_NET_OFFLINE: "true",
  MAVEN_ARGS: "--offline",
  MAVEN_OPTS: "-Daether.enhancedLocalRepository.trackingFilename=untracked",
};

export type Trial = Pick<Order, "tool" | "folder" | "files" | "watched" | "select">;

/** Runs tests on copies of one version of a repository, always contained, and one at a time. */
export class Bench {
  readonly scratch: Scratch;
  /** A commit or a tree. */
  readonly head: string;
  readonly #commit: string;
  readonly #contain: Contain;
  readonly #signal: AbortSignal;
  readonly #alone = pLimit(1);

  constructor(
    scratch: Scratch,
    head: string,
    commit: string,
    contain: Contain,
    signal: AbortSignal,
  ) {
    this.scratch = scratch;
    this.head = head;
    this.#commit = commit;
    this.#contain = contain;
    this.#signal = signal;
  }

  run(trial: Trial): Promise<TestRun> {
    return this.#alone(() => this.#run(trial));
  }

  async #run(trial: Trial): Promise<TestRun> {
    const { checkout, folder } = this.scratch;
    const { root } = await this.scratch.copy(this.head, this.#commit);
    const [cache, own] = [join(folder, "cache"), this.scratch.place("own")];
    mkdirSync(cache, { recursive: true });
    const order: Order = { ...trial, checkout, root, cache, timeoutMs: testsMs };
    const contained = await this.#contain(
      {
        cwd: root,
        scratch: own,
        checkouts: [checkout],
        read: [join(folder, "objects")],
        write: [root, cache],
        network: false,
        variables: offline,
      },
      [process.execPath, launcher, "run-order"],
    );

    const late = AbortSignal.timeout(runMs);
    const last = { stdout: "", stderr: "" };
    const ending = await runGroup({
      ...contained,
      input: JSON.stringify(order),
      signal: AbortSignal.any([this.#signal, late]),
      onLine(line, stream) {
        last[stream] = stream === "stdout" ? line : `${last.stderr}\n${line}`.slice(-2000);
      },
    });
    await Promise.all([root, own].map(removeScratch));
    this.#signal.throwIfAborted();

    const printed = parseJson(last.stdout);
    const fault = last.stderr.trim() || `The run ${ending ?? "printed nothing"}.`;
    const failed = { tests: [], unloaded: [], timedOut: late.aborted, fault, ranWatched: null };
    return ("value" in printed && testRun.safeParse(printed.value).data) || failed;
  }

  /** A tool's words on one line, with no credential, colour or path of a copy. */
  quote(said: string, characters: number): string {
    const [first = "", ...rest] = stripVTControlCharacters(said).split(this.scratch.folder);
    const placed = first + rest.map((part) => part.replace(/^\/[^/]+\/[^/]+\//, "")).join("");
    return shorten(printable(mask(placed)).replaceAll(/\s+/g, " ").trim(), characters);
  }
}

/**
 * Lends a bench for a commit or tree, or with none for the checkout as it stands. With no
 * containment, `work` is given the reason instead.
 */
export async function withBench<Result>(
  { folder, head, signal }: { folder: string; head: string | null; signal?: AbortSignal },
  work: (bench: Bench | string) => Promise<Result>,
): Promise<Result> {
  const containment = await openContainment();
  if ("unavailable" in containment)
    return work(`Written tests run only contained. ${containment.unavailable}`);

  const scratch = await Scratch.beside(realpathSync(folder));
  const ended = new AbortController();
  try {
    const tree = head ?? (await scratch.snapshot());
    const commit = (await commitNamed(folder, tree)) ?? (await commitNamed(folder, "HEAD")) ?? tree;
    const stopped = AbortSignal.any([ended.signal, ...(signal ? [signal] : [])]);
    return await work(new Bench(scratch, tree, commit, containment.contain, stopped));
  } finally {
    ended.abort();
    await removeScratch(scratch.folder);
    scratch.remove();
  }
}
