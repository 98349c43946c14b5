import { resolve } from "node:path";
import { roleOf } from "../../core/proof/files.ts";
import { type CheckResult, chooseFindings, type Proof } from "../../core/proof/findings/finding.ts";
import { someOf } from "../../core/proof/reports/summary.ts";
import { gitLine } from "../platform/git.ts";
import { CliError } from "../platform/terminal.ts";
import { type Change, withChange } from "./change.ts";
import { commandRunner } from "./command.ts";
import { tryBreaks } from "./engine/breaks.ts";
import { mostTelling, tryChecks } from "./engine/checks.ts";
import { runHead } from "./engine/head.ts";
import { compareWithBase, startHistory } from "./engine/history.ts";
import { judgeNewTests } from "./engine/idle.ts";
import { scopeOf } from "./engine/scope.ts";
import { signer } from "./engine/signatures.ts";
import { type Notes, noNotes, type Setting, Suite } from "./engine/suite.ts";
import { Trials } from "./engine/trials.ts";
import { cacheOf, Memory } from "./memory.ts";
import { bearsOnTests, languageOf, type Package, packagesOf } from "./packages.ts";

export interface ProveOptions {
  repo?: string;
  /** `BASE..HEAD` or one commit. Without it, the work since the default branch, committed or not. */
  range?: string;
  /** A shell command that runs the tests, in place of the tool that would be found. */
  test?: string;
  /** Where that command writes its reports, if not to `$ASSAY_JUNIT`. */
  junit?: string;
  /** Names of checks, as criteria give them, each to be tried as a door would read it. */
  check?: string[];
  /** Seconds for each package's breaks. */
  budget?: number;
  /** Seconds for one run of unbroken code. */
  timeout?: number;
  /** Take no result from an earlier run. */
  fresh?: boolean;
  /** Ends the tests and removes the copies. The proof then rejects. */
  signal?: AbortSignal;
  say?: Setting["say"];
  count?: Setting["count"];
}

async function examine(suite: Suite, checks: string[]): Promise<CheckResult[]> {
  suite.setting.say(`Running ${suite.tool.name}${suite.folder && ` in ${suite.folder}`}.`);
  const scope = await scopeOf(suite);
  const history = startHistory(suite, scope);
  const head = await runHead(suite, scope, { remembering: true });
  suite.notes.proved.testsPassed += head.sound.length;

  const trials = new Trials(suite, head);
  const sign = await signer(suite, head, scope);
  const [tried, come] = await Promise.all([
    tryBreaks(suite, head, trials, sign),
    compareWithBase(suite, scope, head, history),
  ]);
  const grounds = { head, trials, tried, sign };
  const results = await tryChecks(suite, scope, grounds, checks);
  await judgeNewTests(suite, scope, grounds, come);
  return results;
}

async function packagesFor(
  { scratch, files: all }: Change,
  { repo = ".", test, junit }: ProveOptions,
  notes: Notes,
): Promise<Package[]> {
  const files = all.filter(bearsOnTests);
  if (files.length === 0) return [];
  if (test !== undefined) {
    const prefix = await gitLine(resolve(repo), "rev-parse", "--show-prefix");
    const tool = commandRunner(scratch, { test, junit });
    return [{ folder: prefix.replace(/\/$/, ""), tool, files }];
  }

  const { packages, strays } = packagesOf(scratch.checkout, files);
  const paths = strays.map(({ path }) => path);
  const wanting = paths.filter((path) => roleOf(path) !== "harness");
  const tested = packages.some((one) => one.files.some(({ path }) => languageOf(path)));
  if (!tested && wanting.length > 0) {
    notes.faults.push(
      `No test tool was found for ${someOf(wanting)}. Try: assay prove --test 'COMMAND'`,
    );
  }
  for (const path of paths) notes.untried.push({ path, reason: "No test tool was found for it." });
  return packages;
}

function leftAside({ files }: Change): Proof["untried"] {
  if (files.length === 0)
    return [
      { path: ".", reason: "Nothing has changed. For the last commit, try: assay prove HEAD" },
    ];

  const workflows = files
    .filter((file) => file.path.startsWith(".") && roleOf(file.path) === "harness")
    .filter((file) => !bearsOnTests(file))
    .map(({ path }) => ({ path, reason: "It may change which tests CI runs." }));
  if (workflows.length > 0 || files.some(bearsOnTests)) return workflows;
  return [{ path: ".", reason: "The change touches no code and no test." }];
}

/**
 * What the tests show about a change. It prints nothing, and rejects with a `CliError` only if the
 * change cannot be read. Tests that cannot run are among the proof's `faults`.
 */
export function prove(options: ProveOptions = {}): Promise<Proof> {
  const { repo = ".", range, budget = 600, timeout = 3600, fresh } = options;
  const stopped = options.signal ?? new AbortController().signal;

  return withChange({ repo: resolve(repo), range, signal: stopped }, async (change) => {
    const notes = noNotes();
    const packages = await packagesFor(change, options, notes);
    notes.untried.push(...leftAside(change));

    const cache = cacheOf(change.scratch.checkout);
    const memory = new Memory(cache, { forget: fresh });
    const checks = [...new Set(options.check)];
    const detail = "It was not run, since the change touches nothing that a test tool covers.";
    const results: CheckResult[] =
      packages.length > 0 ? [] : checks.map((check) => ({ check, reading: "not_run", detail }));
    for (const one of packages) {
      const ended = new AbortController();
      const setting: Setting = {
        change,
        installed: change.scratch.checkout,
        cache,
        memory,
        signal: AbortSignal.any([stopped, ended.signal]),
        timeoutMs: timeout * 1000,
        budgetMs: budget * 1000,
        say: options.say ?? (() => {}),
        count: options.count ?? (() => {}),
      };
      const suite = new Suite(setting, one, notes);
      try {
        results.push(...(await examine(suite, checks)));
      } catch (error) {
        if (!(error instanceof CliError)) throw error;
        notes.faults.push(error.message);
      } finally {
        ended.abort();
        await suite.close();
      }
    }
    stopped.throwIfAborted();
    memory.save();

    return {
      change: change.name,
      base: change.base,
      head: range ? change.head : null,
      packages: packages.map(({ folder, tool }) => ({ folder, tool: tool.name })),
      ...notes,
      ...chooseFindings(notes.findings),
      ...(checks.length > 0 && { checks: mostTelling(results) }),
    };
  });
}
