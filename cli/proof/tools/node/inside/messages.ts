import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import type { TestResult } from "../../tool.ts";

/** What a driver is started with. All paths are absolute. */
export interface Setup {
  root: string;
  /** The package's folder, and the PATH for its commands. */
  cwd: string;
  path: string;
  /** The options that the package's `test` script gives the tool. */
  args: string[];
  /** A folder for this one driver's own files. */
  scratch: string;
  /** A folder from which the package's dependencies can be imported. */
  besidePackages: string;
  cache: string;
  /** No TypeScript here needs the types of another file to be compiled. */
  filesCompileAlone: boolean;
}

export interface Job {
  /** From the repository's root. */
  files: string[];
  /** The ids of the tests to run, or null for all. */
  tests: string[] | null;
  /** The break that is on, or 0. */
  broken: number;
  /** Run what is loaded; load the modules again; or start from a clean global scope too. */
  load: "warm" | "again" | "clean";
  /** Past this many calls of the switch, the code is taken to be in an endless loop. */
  maxCalls: number;
  /** Which of the projects that have the file is to run it. */
  project?: number;
}

export interface Outcome {
  tests: TestResult[];
  reachedOnLoad: Record<string, number[]>;
  unloaded: { file: string; message: string }[];
  /** How it was loaded, which may be more thoroughly than was asked. */
  load: Job["load"];
  /** Whether the code came to the break that was on. */
  met: boolean;
  calls: number;
  /** Every test of the file ran, whichever were asked for. */
  whole?: true;
}

export type Question =
  | { list: { relatedTo: string[] | null } }
  | { job: Job }
  /** Close the tool, and open it on another copy if one is given. */
  | { move: Setup | null };

export type Answer =
  /** `setsUp`: the project starts something once for all its tests, and must be let stop it. */
  | { files: string[]; setsUp?: boolean }
  | { closed: true }
  /** Loading is over, so the tests' own time starts. */
  | { testing: true }
  | { outcome: Outcome }
  /** It cannot load as the job asks, and a new process must. */
  | { spent: true }
  | { fault: string };

export interface Channel<Sent, Received> {
  send(message: Sent): void;
  /** Undefined once the other side has gone. */
  next(): Promise<Received | undefined>;
}

// Tests replace globals, and this code shares them.
const { parse, stringify } = JSON;

export function channelOver<Sent, Received>(socket: Socket): Channel<Sent, Received> {
  const reader = createInterface({ input: socket });
  const lines = reader[Symbol.asyncIterator]();
  reader.on("error", () => reader.close());
  socket.on("error", () => {}).on("close", () => reader.close());

  return {
    send: (message) => void socket.write(`${stringify(message)}\n`),
    async next() {
      const line = await lines.next().catch(() => undefined);
      return line && !line.done ? parse(line.value) : undefined;
    },
  };
}
