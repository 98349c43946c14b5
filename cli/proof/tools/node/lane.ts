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
}

export type Reply = Exclude<Answer, { testing: true }> | { timedOut: true } | { ended: string };

/** One driver, with the test tool that it holds open. It does one thing at a time. */
export class Lane {
  /** The test files that it has loaded. */
  holding = "";
  alive = true;

  readonly #child: ChildProcess;
  readonly #channel: Channel<Question, Answer>;
  readonly #exited: Promise<unknown>;
  // Not in the copy, since a socket's path must be short.
  readonly #scratch = mkdtempSync(join(tmpdir(), "assay-"));
  #output = "";

  constructor(launch: Launch) {
    const { site, programs, driver, besidePackages, filesCompileAlone, env, nodeArgs, args } =
      launch;
    const scratch = this.#scratch;
    writeFileSync(join(scratch, "break"), "0");
    writeFileSync(join(scratch, "reached"), "");

    const root = realpathSync.native(site.root);
    const cwd = join(root, site.folder);
    const setup: Setup = {
      root,
      args,
      scratch,
      besidePackages,
      filesCompileAlone,
      cache: site.cache,
    };
    const given = { ...site.env, ...env };
    const commands = [cwd, root].map((folder) => join(folder, "node_modules/.bin"));
    const preload = `--require ${JSON.stringify(join(programs, "preload.cjs"))}`;

    const program = [...nodeArgs, join(programs, `${driver}.cjs`), JSON.stringify(setup)];
    this.#child = spawn("node", program, {
      cwd,
      env: {
        NODE_COMPILE_CACHE: join(site.cache, "node"),
        TS_NODE_TRANSPILE_ONLY: "true",
        ...given,
        PATH: [...commands, given.PATH].join(delimiter),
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
    rmSync(this.#scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

interface Waiter {
  files: string;
  take(lane: Lane): void;
}

/** Shares work among lanes. One more is started only when waiting would take longer. */
export class Lanes {
  readonly #launch: Launch;
  readonly #most: number;
  readonly #all = new Set<Lane>();
  #idle: Lane[] = [];
  #waiting: Waiter[] = [];
  #growing: NodeJS.Timeout | undefined;
  #closed = false;
  /** What a lane takes to start, once that is known. */
  startMs = 1000;

  constructor(launch: Launch, most: number) {
    this.#launch = launch;
    this.#most = most;
  }

  /** `work` asks for the lane each time, since one that has ended is replaced. */
  async use<T>(files: string, work: (lane: () => Lane) => Promise<T>): Promise<T> {
    let lane = await new Promise<Lane>((take) => {
      this.#waiting.push({ files, take });
      this.#share();
    });
    try {
      return await work(() => {
        if (this.#closed) throw new Error("The test tool was stopped.");
        if (!lane.alive) {
          this.#all.delete(lane);
          void lane.close();
          lane = this.#start();
        }
        return lane;
      });
    } finally {
      lane.holding = files;
      this.#idle.push(lane);
      // Whoever asked may ask next for the file that is loaded.
      setImmediate(() => this.#share());
    }
  }

  #start(): Lane {
    const lane = new Lane(this.#launch);
    this.#all.add(lane);
    return lane;
  }

  #share(): void {
    if (this.#all.size === 0) this.#idle.push(this.#start());

    while (this.#idle.length > 0 && this.#waiting.length > 0) {
      const holds = (files: string) => this.#idle.findIndex((lane) => lane.holding === files);
      const suited = this.#waiting.findIndex(({ files }) => holds(files) >= 0);
      const [waiter] = this.#waiting.splice(Math.max(suited, 0), 1);
      const [lane] = this.#idle.splice(Math.max(holds(waiter?.files ?? ""), 0), 1);
      if (lane) waiter?.take(lane);
    }

    if (this.#waiting.length === 0 || this.#all.size >= this.#most || this.#closed) {
      clearTimeout(this.#growing);
      this.#growing = undefined;
    } else {
      this.#growing ??= setTimeout(() => this.#grow(), this.startMs);
    }
  }

  /** Work has waited for as long as a start takes, so the lanes double. */
  #grow(): void {
    this.#growing = undefined;
    const more = Math.min(this.#all.size, this.#most - this.#all.size, this.#waiting.length);
    for (let count = 0; count < more; count++) this.#idle.push(this.#start());
    this.#share();
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#growing);
    await Promise.all([...this.#all].map((lane) => lane.close()));
  }
}
