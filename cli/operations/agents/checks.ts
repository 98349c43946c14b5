import { createInterface } from "node:readline";
import { execa } from "execa";
import { launcher } from "../../platform/launch/build.js";

export interface CheckOrder {
  /** `BASE..HEAD` or one commit. Without it, the work since the default branch, committed or not. */
  commits?: string;
  repo?: string;
  format?: "text" | "json";
  test?: string;
  budget?: number;
}

export interface Checked {
  outcome: "clean" | "findings" | "could_not_run";
  text: string;
}

const outcomes = ["clean", "findings"] as const;
/** Enough of what a verb said, while it ran, to hold why it could not. */
const lastLines = 20;

/**
 * Runs `assay review` or `assay prove` in a process of its own, so that nothing which it or a test
 * prints can reach this one's output, and so that a signal ends all of it.
 */
export async function check(
  verb: "review" | "prove",
  { commits, ...order }: CheckOrder,
  { signal, say }: { signal?: AbortSignal; say?(line: string): void } = {},
): Promise<Checked> {
  const options = Object.entries(order).flatMap(([name, value]) =>
    value === undefined ? [] : `--${name}=${value}`,
  );
  const change = commits ? ["--", commits] : verb === "review" ? ["--work"] : [];
  const running = execa(process.execPath, [launcher, verb, ...options, ...change], {
    stdin: "ignore",
    env: { NO_COLOR: "1", FORCE_COLOR: undefined },
    cancelSignal: signal,
    reject: false,
  });
  if (say) createInterface({ input: running.stderr }).on("line", say);

  const { exitCode = 2, stdout, stderr } = await running;
  const outcome = outcomes[exitCode] ?? "could_not_run";
  const said = stderr.split("\n").slice(-lastLines).join("\n");
  return { outcome, text: stdout || said || `assay ${verb} was ended.` };
}
