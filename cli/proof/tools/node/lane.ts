import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Site } from "../tool.ts";
import type { Setup } from "./inside/messages.ts";
import { type Answer, type Channel, channelOver, type Question } from "./inside/messages.ts";
import type { Invocation } from "./script.ts";

const keptOutput = 2000;
const longestTimerMs = 2 ** 31 - 1;

export interface Launch extends Invocation {
  site: Site;
  /** The folder of the programs that run inside test tools. */
  programs: string;
  driver: string;
  besidePackages: string;
  filesCompileAlone: boolean;
  /** Its driver can go on to another copy. */
  movable: boolean;
}

export type Reply = Exclude<Answer, { testing: true }> | { timedOut: true } | { ended: string };

function setupOf(launch: Launch, scratch: string): Setup {
  const { site, args, env, besidePackages, filesCompileAlone } = launch;
  const root = realpathSync.native(site.root);
  const cwd = join(root, site.folder);
  const commands = [cwd, root].map((folder) => join(folder, "node_modules/.bin"));
  const path = [...commands, env.PATH ?? site.env.PATH].join(delimiter);
  return { root, cwd, path, args, scratch, besidePackages, filesCompileAlone, cache: site.cache };
}

/** One driver, with the test tool that it holds open. It does one thing at a time. */
export class Lane {
  /** The test files that it has loaded. */
  holding = "";
  alive = true;
  /** How long its first answer took. */
  startMs = 0;

  readonly #child: ChildProcess;
  readonly #channel: Channel<Question, Answer>;
  readonly #exited: Promise<unknown>;
  // Not in the copy, since a socket's path must be short.
  readonly #scratch = mkdtempSync(join(tmpdir(), "assay-"));
  #output = "";

  constructor(launch: Launch) {
    const { site, programs, driver, env, nodeArgs } = launch;
    const scratch = this.#scratch;
    writeFileSync(join(scratch, "break"), "0");
    writeFileSync(join(scratch, "reached"), "");

    const setup = setupOf(launch, scratch);
    const given = { ...site.env, ...env };
    const preload = `--require ${JSON.stringify(join(programs, "preload.cjs"))}`;

    const program = [...nodeArgs, join(programs, `${driver}.cjs`), JSON.stringify(setup)];
    this.#child = spawn("node", program, {
      cwd: setup.cwd,
      env: {
        TS_NODE_TRANSPILE_ONLY: "true",
        ...given,
        PATH: setup.path,
        NODE_OPTIONS: `${preload} ${given.NODE_OPTIONS ?? ""}`,
        ASSAY_SWITCH: scratch,
      },
      stdio: ["ignore", "ignore", "pipe", "pipe"],
      detached: process.platform !== "win32",
    });
    this.#child.stderr?.on("data", (chunk) => {
      this.#output = (this.#output + chunk).slice(-keptOutput);
    });
    this.#channel = channelOver(this.#child.stdio[3] as Socket);
    this.#exited = once(this.#child, "exit")
      .catch((error) => {
        this.#output = error.message;
      })
      .then(() => this.#kill());
  }

  async ask(question: Question, loadingMs: number, testingMs = 0): Promise<Reply> {
    const askedAt = performance.now();
    let timedOut = false;
    const giveUp = () => {
      timedOut = true;
      this.#kill();
    };
    let timer = setTimeout(giveUp, Math.min(loadingMs, longestTimerMs));
    this.#output = "";
    this.#channel.send(question);

    for (;;) {
      const answer = await this.#channel.next();
      clearTimeout(timer);
      this.startMs ||= performance.now() - askedAt;
      if (answer && "testing" in answer) {
        timer = setTimeout(giveUp, Math.min(testingMs, longestTimerMs));
        continue;
      }
      if (answer && ("files" in answer || "outcome" in answer)) return answer;

      await this.close();
      const ended = stripVTControlCharacters(this.#output).trim();
      return answer ?? (timedOut ? { timedOut } : { ended: ended || "The process ended." });
    }
  }

  /** It no longer keeps Assay running, and ends when Assay does. */
  rest(): void {
    this.#hold("unref");
    process.once("exit", this.#discard);
  }

  moveTo(launch: Launch): void {
    this.#hold("ref");
    process.off("exit", this.#discard);
    this.holding = "";
    this.#channel.send({ move: setupOf(launch, this.#scratch) });
  }

  #hold(how: "ref" | "unref"): void {
    this.#child[how]();
    for (const pipe of this.#child.stdio) (pipe as Socket | null)?.[how]();
  }

  readonly #discard = (): void => {
    this.#kill();
    rmSync(this.#scratch, { recursive: true, force: true, maxRetries: 3 });
  };

  #kill(): void {
    const { pid } = this.#child;
    if (!this.alive) return;
    this.alive = false;
    try {
      if (pid) process.kill(process.platform === "win32" ? pid : -pid, "SIGKILL");
    } catch {
      // It has ended already, with all that it started.
    }
    this.#child.stdio[3]?.destroy();
  }

  async close(): Promise<void> {
    this.#kill();
    await this.#exited;
    this.#child.stderr?.destroy();
    this.#discard();
    process.off("exit", this.#discard);
  }
}
