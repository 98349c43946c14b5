import { availableParallelism } from "node:os";
import { createInterface } from "node:readline";
import { type Command, start } from "./process.ts";

export interface Answer {
  /** The fields of each line that the runner said. It ends with "done" unless the JVM ended. */
  lines: string[][];
  output: string;
  timedOut: boolean;
}

/** What a JVM may take to start and to load JUnit. */
const warmUpMs = 15_000;

/** Begins each of the runner's lines. */
const frame = "\x16";

/** A JVM that holds the runner of java/Runner.java.txt, and takes one request at a time. */
function startJvm(command: Command) {
  const { child, end } = start(command);
  let answer: Answer = { lines: [], output: "", timedOut: false };
  let settle = (): void => {};
  let state: "cold" | "warm" | "ended" = "cold";

  const note = (text: string): void => {
    answer.output = (answer.output + text).slice(-4000);
  };
  child.stderr.on("data", note);
  child.once("error", (error) => note(error.message));
  child.once("close", () => {
    state = "ended";
    settle();
  });
  createInterface({ input: child.stdout }).on("line", (line) => {
    if (!line.startsWith(frame)) return note(line);
    const fields = line
      .slice(1)
      .split(" ")
      .map((field) => Buffer.from(field, "base64").toString());
    answer.lines.push(fields);
    if (fields[0] === "passed" || fields[0] === "failed") state = "warm";
    if (fields[0] === "done") settle();
  });

  async function ask(fields: string[], timeoutMs: number): Promise<Answer> {
    answer = { lines: [], output: "", timedOut: false };
    const abandon = (): void => {
      answer.timedOut = true;
      end();
    };
    const timer = setTimeout(
      abandon,
      Math.min(timeoutMs + (state === "cold" ? warmUpMs : 1000), 2 ** 31 - 1),
    );
    await new Promise<void>((resolve) => {
      settle = resolve;
      child.stdin.write(`${fields.join("\t")}\n`);
    });
    clearTimeout(timer);
    command.signal.throwIfAborted();
    return answer;
  }
  return { command, ask, end, isLive: () => state !== "ended" };
}

export type AskJvm = (
  command: Command,
  fields: string[],
  options: { timeoutMs: number; fresh?: boolean },
) => Promise<Answer>;

/** Keeps the latest JVMs warm, one for each core. They end with their commands' signal. */
export function jvmPool(): AskJvm {
  const idle: ReturnType<typeof startJvm>[] = [];
  return async (command, fields, { timeoutMs, fresh }) => {
    const at = fresh ? -1 : idle.findLastIndex((jvm) => jvm.command === command && jvm.isLive());
    const jvm = (at >= 0 && idle.splice(at, 1)[0]) || startJvm(command);
    const answer = await jvm.ask(fields, timeoutMs);

    if (fresh || answer.timedOut) jvm.end();
    else if (jvm.isLive()) idle.push(jvm);
    if (idle.length > availableParallelism()) idle.shift()?.end();
    return answer;
  };
}
