import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Site } from "../tool.ts";
import { type Command, finish, tail } from "./process.ts";
import {
  type Built,
  fromRoot,
  type Listed,
  lineAt,
  listingTrial,
  type Outcome,
  once,
  runBinary,
  type Suite,
  type Verdict,
} from "./suite.ts";

/** As Cargo gives it. */
export interface Target {
  name: string;
  kind: string[];
  src_path: string;
  test: boolean;
  doctest: boolean;
  "required-features"?: string[];
}

const statuses: Record<string, Verdict["status"]> = {
  ok: "passed",
  FAILED: "failed",
  ignored: "skipped",
};
const modes = [" - should panic", " - compile fail", " - compile"];

/** Rust's test runner has no stable format for programs, so this reads the one for people. */
function readVerdicts(stdout: string): Pick<Outcome, "verdicts" | "last"> {
  const verdicts = new Map<string, Verdict>();
  const [progress = "", ...failures] = stdout.split("\nfailures:\n");
  let last: string | undefined;

  for (const line of [progress, ...failures].join("\n").split("\n")) {
    const dots = line.startsWith("test ") ? line.indexOf(" ... ") : -1;
    if (dots > 0) {
      const title = line.slice("test ".length, dots);
      last = title.slice(
        0,
        title.length - (modes.find((mode) => title.endsWith(mode))?.length ?? 0),
      );
    }
    // What a test's child process prints comes between its name and its result.
    const [word = ""] = line.slice(dots > 0 ? dots + " ... ".length : 0).split(",");
    const status = Object.hasOwn(statuses, word) ? statuses[word] : undefined;
    if (last && status && verdicts.get(last)?.status !== "failed") verdicts.set(last, { status });
  }

  for (const [name, verdict] of verdicts) {
    if (verdict.status !== "failed") continue;
    const [, after = ""] = (failures[0] ?? "").split(`---- ${name} stdout ----\n`);
    const [message = ""] = after.split(/\n(?:---- |note: run with)/);
    verdict.message = message.trim().slice(0, 2000);
    verdict.cause = message.includes("assertion") ? "assertion" : "exception";
    if (message.includes("Couldn't compile the test")) verdict.cause = "build";
  }
  return { verdicts, last };
}

function namesIn(listing: string): string[] {
  const lines = listing.split("\n").filter((line) => line.endsWith(": test"));
  return lines.map((line) => line.slice(0, -": test".length));
}

/** Follows a test's modules from the target's root, for as long as they have files of their own. */
function placeOf(name: string, root: string, read: (path: string) => string): [string, number?] {
  const steps = name.split("::");
  let file = root;
  let folder = dirname(root);
  let offset = 0;
  for (const step of steps.slice(0, -1)) {
    const inline = read(file).indexOf(`mod ${step} {`, offset);
    const own = [join(folder, `${step}.rs`), join(folder, step, "mod.rs")].find(existsSync);
    folder = join(folder, step);
    if (inline >= 0) offset = inline;
    else if (own) [file, offset] = [own, 0];
  }
  const at = read(file).indexOf(`fn ${steps.at(-1)}(`, offset);
  return [file, at < 0 ? undefined : lineAt(read(file), at)];
}

/** The tests of one test binary. `group` is how Cargo's command line names it. */
export async function binarySuite(
  site: Site,
  scratch: string,
  target: Target,
  group: string,
  binary: Command,
): Promise<Built> {
  const file = fromRoot(site, target.src_path);
  const list = await runBinary({ ...binary, args: ["--list"] }, scratch, listingTrial);
  const names = namesIn(list.stdout);

  if (names.length === 0 && !list.stdout.includes("0 tests")) {
    // With `harness = false` the target is one test, which answers by its exit code.
    const { name } = target;
    const execute: Suite["execute"] = async (_, trial) => {
      const ended = await runBinary(binary, scratch, trial);
      const verdicts = new Map<string, Verdict>(ended.ok ? [[name, { status: "passed" }]] : []);
      return { ...ended, verdicts, last: name };
    };
    const tests = [{ id: group, name, group, file }];
    return { suites: [{ tests, startMs: list.durationMs, execute }], unloaded: [] };
  }

  const read = once((path: string) => readFileSync(path, "utf8"));
  const tests = names.map((name): Listed => {
    const [path, line] = placeOf(name, target.src_path, read);
    return { id: `${group} ${name}`, name, group, file: fromRoot(site, path), line };
  });
  const execute: Suite["execute"] = async (some, trial) => {
    const args = ["--test-threads=1", "--color=never"];
    if (some !== tests) args.push("--exact", ...some.map(({ name }) => name));
    const stopAt = trial.broken === undefined ? undefined : "FAILED\n";
    const ended = await runBinary({ ...binary, args }, scratch, trial, stopAt);
    return { ...ended, ...readVerdicts(ended.stdout) };
  };
  return { suites: [{ tests, startMs: list.durationMs, execute }], unloaded: [] };
}

/** Dearer than any binary, so that these run as one group, and last under a break. */
const docStartMs = 10_000;

/** A library's documentation tests, which rustdoc compiles anew on every run. */
export async function docSuite(
  site: Site,
  scratch: string,
  target: Target,
  group: string,
  cargoDoc: Command,
): Promise<Built> {
  const withArgs = (args: string[]): Command => ({
    ...cargoDoc,
    args: [...cargoDoc.args, "--", ...args],
  });
  const list = await finish(withArgs(["--list"]));
  if (!list.ok) {
    const unloaded = [{ file: fromRoot(site, target.src_path), message: tail(list.output) }];
    return { suites: [], unloaded };
  }

  // Rustdoc's names end with a line number, which changes from one commit to the next.
  const ownNames = new Map<string, string>();
  const counts = new Map<string, number>();
  const titles = namesIn(list.stdout).sort((one, other) =>
    one.localeCompare(other, "en", { numeric: true }),
  );
  const tests = titles.map((title): Listed => {
    const [item = "", line = ""] = title.split(" (line ");
    const count = (counts.get(item) ?? 0) + 1;
    counts.set(item, count);
    const name = `${item} (example ${count})`;
    ownNames.set(title, name);
    const [path = ""] = `${item} `.split(" - ");
    const file = fromRoot(site, join(cargoDoc.cwd, path));
    return { id: `${group} ${name}`, name, group, file, line: Number.parseInt(line, 10) };
  });

  const execute: Suite["execute"] = async (some, trial) => {
    // Rustdoc splits its arguments at spaces, so an item's path is the nearest that one can ask.
    const items = some
      .map(({ name }) => name.split(" "))
      .map(([path = "", , item = ""]) => (item.startsWith("(") ? path : item));
    const command = withArgs(["--color=never", ...(some === tests ? [] : items)]);
    const timeoutMs = trial.timeoutMs + some.length * 2000;
    const stopAt = trial.broken === undefined ? undefined : "FAILED\n";
    const ended = await runBinary(command, scratch, { ...trial, timeoutMs }, stopAt);
    const { verdicts } = readVerdicts(ended.stdout);
    const named = [...verdicts].map(
      ([title, verdict]) => [ownNames.get(title) ?? title, verdict] as const,
    );
    return { ...ended, verdicts: new Map(named) };
  };
  return { suites: [{ tests, startMs: docStartMs, execute }], unloaded: [] };
}
