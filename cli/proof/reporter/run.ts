import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { climb } from "../../../core/proof/climb.ts";
import { placesIn, roleOf, touchedPaths } from "../../../core/proof/files.ts";
import { stemOf } from "../../../core/proof/findings/succession.ts";
import { rungLines } from "../../../core/proof/ladder.ts";
import { lostSentence, Roll } from "../../../core/proof/lost.ts";
import { labelOf } from "../../../core/proof/matching.ts";
import type { Probe } from "../../../core/proof/reports/probe.ts";
import { hasFailed } from "../../../core/proof/reports/report.ts";
import { isRed, summarise } from "../../../core/proof/reports/summary.ts";
import { textOf } from "../../../core/proof/reports/xml.ts";
import { sight } from "../../../core/proof/sightings.ts";
import { ciContext } from "../../forges/ci.ts";
import { commitsNamed, gitLine, repositoryTop } from "../../platform/git.ts";
import { CliError, printable } from "../../platform/terminal.ts";
import { type Change, untilInterrupted, withChange } from "../change.ts";
import { Bench } from "../command.ts";
import { type Setting, testEnvironment } from "../engine/suite.ts";
import { readBytes } from "../files.ts";
import { cacheOf, Memory } from "../memory.ts";
import { progressOnStandardError } from "../print.ts";
import { type Plan, Prober } from "./prober.ts";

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

const laddersShown = 20;

function namedChecks({ check = [], checks }: RunOptions): string[] {
  const listed = checks === undefined ? [] : textOf(readBytes(checks)).split("\n");
  return [...new Set([...check, ...listed].map((name) => name.trim()).filter(Boolean))];
}

/** With no check named: the tests that the change adds, or else its test files, or else every test. */
function impliedChecks({ tests }: Probe, { files }: Change): string[] {
  const written = files.filter(({ path }) => roleOf(path) === "test");
  const paths = written.map(({ path }) => path);
  const held = placesIn(paths, tests);
  const added = written.flatMap(({ hunks }, at) => {
    const lines = hunks.flatMap((hunk) => hunk.lines).filter(({ kind }) => kind === "added");
    return (held[at] ?? [])
      .flatMap((place) => tests[place] ?? [])
      .filter((test) => lines.some(({ text }) => text.includes(stemOf(test))));
  });
  const choices = [added.map(labelOf), paths.filter((_, at) => held[at]?.length), ["*"]];
  const chosen = tests.length > 0 ? choices.find((names) => names.length > 0) : [];
  return [...new Set(chosen)].slice(0, laddersShown);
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
async function compareWithBase(probe: Probe, { setting, copy, bench, test }: Plan): Promise<void> {
  if (probe.changed.length === 0 || probe.tests.length === 0) return;
  setting.say("Running the base's own tests, to see that each still runs.");
  await copy.restore(probe.base, touchedPaths(probe.changed));
  const { tests, faults } = await bench.run({ command: test }, setting.timeoutMs);

  const roll = new Roll();
  roll.takeBase(tests);
  roll.takeHead(probe.tests);
  const lost = roll.lost(probe.changed);
  if (lost) probe.lost = lost;
  else
    setting.say(["The base's tests could not be compared with the head's.", ...faults].join(" "));
}

async function fill(probe: Probe, plan: Plan, setup: string | undefined): Promise<void> {
  const { setting, copy, bench, test } = plan;
  const { say, timeoutMs } = setting;
  if (setup === undefined) {
    await copy.linkInstalls();
  } else if ((await bench.execute({ command: setup }, timeoutMs)).ending) {
    probe.faults.push("The setup command failed.");
    return say(bench.output);
  }

  say(`Running the tests at ${probe.head.slice(0, 12)}.`);
  const { tests, faults, ending, durationMs } = await bench.run({ command: test }, timeoutMs);
  Object.assign(probe, { tests, faults });
  if (faults.length === 0 && ending && !tests.some(hasFailed)) {
    faults.push(`The command ${ending}, although its report shows no failure.`);
  }
  if (isRed(probe)) say(bench.output);

  await new Prober(probe, plan, durationMs).run();
  await compareWithBase(probe, plan);
}

async function probeOf(
  change: Change,
  options: RunOptions,
  checks: string[],
  signal: AbortSignal,
): Promise<Probe> {
  const { scratch, base, head, files } = change;
  const { test, alone, setup, junit } = options;
  const folder = await gitLine(resolve(options.repo), "rev-parse", "--show-prefix");
  const copy = await scratch.copy(head, head);
  const cache = cacheOf(scratch.checkout);
  const setting: Setting = {
    change,
    installed: setup === undefined ? scratch.checkout : copy.root,
    cache,
    memory: new Memory(cache, { forget: true }),
    signal,
    timeoutMs: options.timeout * 1000,
    budgetMs: options.budget * 1000,
    ...progressOnStandardError(),
  };
  const bench = new Bench({ root: copy.root, folder, env: testEnvironment(), signal }, junit);

  const probe: Probe = {
    kind: "assay_probe",
    head,
    base,
    changed: files.map(({ hunks: _hunks, unread: _unread, ...file }) => file),
    tests: [],
    faults: [],
    before: null,
    mutants: [],
    coverage: [],
    unfinished: [],
  };
  await fill(probe, { setting, copy, bench, test, alone, checks }, setup);
  return probe;
}

async function rangeOf({ repo, base = ciContext().base, head }: RunOptions): Promise<string> {
  const folder = await repositoryTop(repo);
  if (!base) throw new CliError("Name the branch that this change is for with --base.");
  const [from, to] = await commitsNamed(folder, base, head);
  if (from && to) return `${await gitLine(folder, "merge-base", from, to)}..${to}`;
  throw new CliError(
    `"${to ? base : head}" is not a commit here. In CI, fetch the whole history, not one commit.`,
  );
}

/** Exit 0 when the head's tests pass, 1 when some fail, and 2 when none could be run. */
export async function runReporter(options: RunOptions): Promise<void> {
  const checks = namedChecks(options);
  const range = await rangeOf(options);
  await untilInterrupted((signal) =>
    withChange({ repo: options.repo, range, signal }, async (change) => {
      const probe = await probeOf(change, options, checks, signal);
      deliver(probe, checks.length > 0 ? checks : impliedChecks(probe, change), options);
    }),
  );
}

function deliver(probe: Probe, shown: string[], options: RunOptions): void {
  mkdirSync(options.out, { recursive: true });
  const path = join(options.out, "probe.json");
  writeFileSync(path, JSON.stringify(probe));
  printLadders(probe, shown);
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
