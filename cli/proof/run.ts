import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseUnifiedDiff } from "../../core/platform/diffs/parse.ts";
import { climb } from "../../core/proof/climb.ts";
import { changedFilesOf, touchedPaths } from "../../core/proof/files.ts";
import { rungLines } from "../../core/proof/ladder.ts";
import { lostSentence, Roll } from "../../core/proof/lost.ts";
import type { ChangedFile, Probe } from "../../core/proof/reports/probe.ts";
import { hasFailed } from "../../core/proof/reports/report.ts";
import { isRed, summarise } from "../../core/proof/reports/summary.ts";
import { textOf } from "../../core/proof/reports/xml.ts";
import { sight } from "../../core/proof/sightings.ts";
import { ciContext } from "../forges/ci.ts";
import { CliError, printable } from "../platform/terminal.ts";
import { Bench } from "./bench.ts";
import { readBytes } from "./files.ts";
import { Prober } from "./prober.ts";
import { commitOf, git, Worktree } from "./worktree.ts";

export interface RunOptions {
  test: string;
  base?: string;
  head: string;
  repo: string;
  junit?: string;
  setup?: string;
  alone?: string;
  check?: string[];
  checks?: string;
  budget: number;
  timeout: number;
  out: string;
}

function say(line: string): void {
  console.error(printable(line));
}

function namedChecks({ check = [], checks }: RunOptions): string[] {
  const listed = checks === undefined ? [] : textOf(readBytes(checks)).split("\n");
  return [...new Set([...check, ...listed].map((name) => name.trim()).filter(Boolean))];
}

function changeBetween(root: string, base: string, head: string): ChangedFile[] {
  const options = [
    "--find-renames",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--src-prefix=a/",
    "--dst-prefix=b/",
  ];
  const diff = parseUnifiedDiff(git(root, ["diff", ...options, "--unified=0", base, head]));
  if ("malformed" in diff) throw new CliError(`The change could not be read: ${diff.malformed}.`);
  return changedFilesOf(diff);
}

function printLadders(probe: Probe, checks: string[]): void {
  const { changed } = probe;
  const sighted = sight(checks, probe, { changed });
  for (const [index, check] of checks.entries()) {
    const sightings = [{ ...sighted[index], evidence: "" }];
    const ladder = climb(1, { text: check, check }, { sightings, checks: [], changed });
    console.log(printable([`${check}: ${ladder.summary}`, ...rungLines(ladder)].join("\n")));
  }
}

/** It runs last, so that nothing which the base's build leaves behind reaches another trial. */
async function compareWithBase(
  probe: Probe,
  options: RunOptions,
  bench: Bench,
  worktree: Worktree,
): Promise<void> {
  if (probe.changed.length === 0 || probe.tests.length === 0) return;
  say("Running the base's own tests, to see that each still runs.");
  worktree.restore(probe.base, touchedPaths(probe.changed));
  const { tests, faults } = await bench.run({ command: options.test }, options.timeout * 1000);

  const roll = new Roll();
  roll.takeBase(tests);
  roll.takeHead(probe.tests);
  const lost = roll.lost(probe.changed);
  if (lost) probe.lost = lost;
  else say(["The base's tests could not be compared with the head's.", ...faults].join(" "));
}

async function fill(
  probe: Probe,
  options: RunOptions,
  checks: string[],
  bench: Bench,
  worktree: Worktree,
): Promise<void> {
  const timeoutMs = options.timeout * 1000;
  if (options.setup === undefined) {
    worktree.linkInstalls();
  } else if ((await bench.execute({ command: options.setup }, timeoutMs)).exitCode !== 0) {
    probe.faults.push("The setup command failed.");
    return say(bench.output);
  }

  say(`Running the tests at ${probe.head.slice(0, 12)}.`);
  const { tests, faults, exitCode, durationMs } = await bench.run(
    { command: options.test },
    timeoutMs,
  );
  Object.assign(probe, { tests, faults });
  if (faults.length === 0 && exitCode !== 0 && !tests.some(hasFailed)) {
    faults.push(`The command exited with ${exitCode}, although its report shows no failure.`);
  }
  if (isRed(probe)) say(bench.output);

  const plan = {
    test: options.test,
    alone: options.alone,
    checks,
    budgetMs: options.budget * 1000,
    say,
  };
  await new Prober(probe, plan, bench, worktree, durationMs).run();
  await compareWithBase(probe, options, bench, worktree);
}

/** Exit 0 when the head's tests pass, 1 when some fail, and 2 when none could be run. */
export async function runReporter(options: RunOptions): Promise<void> {
  const checks = namedChecks(options);
  const [root = "", folder = ""] = git(resolve(options.repo), [
    "rev-parse",
    "--show-toplevel",
    "--show-prefix",
  ]).split("\n");
  const target = options.base ?? ciContext().base;
  if (!target) throw new CliError("Name the branch that this change is for with --base.");
  const head = commitOf(root, options.head);
  const base = git(root, ["merge-base", commitOf(root, target), head]).trim();

  const probe: Probe = {
    kind: "assay_probe",
    head,
    base,
    changed: changeBetween(root, base, head),
    tests: [],
    faults: [],
    before: null,
    mutants: [],
    coverage: [],
    unfinished: [],
  };
  const worktree = new Worktree(root, head);
  const bench = new Bench(worktree, folder, options.junit);
  const abandon = (): void => {
    bench.stop();
    worktree.remove();
    process.exit(130);
  };
  process.once("SIGINT", abandon).once("SIGTERM", abandon);
  try {
    await fill(probe, options, checks, bench, worktree);
  } finally {
    process.off("SIGINT", abandon).off("SIGTERM", abandon);
    worktree.remove();
  }

  mkdirSync(options.out, { recursive: true });
  const path = join(options.out, "probe.json");
  writeFileSync(path, JSON.stringify(probe));
  printLadders(probe, checks);
  if (probe.lost) console.log(printable(lostSentence(probe.lost)));
  console.log(
    printable(
      [...probe.faults, ...probe.unfinished, `${summarise(probe)}. Written to ${path}.`].join("\n"),
    ),
  );

  if (probe.tests.length === 0)
    throw new CliError(
      'No test ran. The command must write JUnit to "$ASSAY_JUNIT", or where --junit says.',
    );
  if (isRed(probe)) process.exitCode = 1;
}
