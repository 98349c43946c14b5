import type { BreakLanguage, Wired } from "../../../core/proof/breaks/break.ts";
import type { TestCase } from "../../../core/proof/reports/report.ts";

/** One package of a repository, in a scratch copy that a tool may write to. */
export interface Site {
  /** The user's checkout. Installed packages are read from it, and nothing is written there. */
  checkout: string;
  /** The scratch copy's root. */
  root: string;
  /** The package's folder from either root, or "". */
  folder: string;
  /** Outlives the proof, and is this repository's alone: for compilers' caches. */
  cache: string;
  /** What to run commands with. It holds no credential. */
  env: Record<string, string>;
  /** The files of the copy that are wired. Empty for a copy of plain code. */
  wired: Wired[];
  /** The text of a wired file, wired again without these points, for when they do not compile. */
  rewire(path: string, without: ReadonlySet<number>): Promise<string>;
  /** Ends every process that the tool started. */
  signal: AbortSignal;
}

export interface TestResult extends TestCase {
  /** The same in every copy and at every commit, for as long as the test keeps its name. */
  id: string;
  /** From the repository's root. */
  file: string;
  line?: number;
  durationMs: number;
  /** The ids of the points that it ran, with its hooks and fixtures. */
  reached: number[];
}

export interface RunRequest {
  /**
   * Every test; the tests in these files; those that could run these files of code, which may be
   * every test if the tool cannot tell; or just these.
   */
  select: "all" | { files: string[] } | { relatedTo: string[] } | { tests: TestResult[] };
  /** The id of the break that is on. The run then stops at the first failure. */
  broken?: number;
  /** Load the code anew. Otherwise a tool may use what it has already loaded. */
  fresh?: boolean;
  /** For the tests themselves. Starting and compiling do not count. */
  timeoutMs: number;
}

export interface Run {
  tests: TestResult[];
  /** Points that ran outside any test, as when a module loads, by the test file being loaded. */
  reachedOnLoad: Record<string, number[]>;
  /** Test files that did not load or build, with the tool's own words. */
  unloaded: { file: string; message: string }[];
  timedOut: boolean;
  /** Why the tool itself could not run the tests. */
  fault: string | null;
}

/** A test tool, kept warm on one site. It takes runs side by side, and bounds them itself. */
export interface Session {
  /** Ids of breaks that it took out of the wired files because they do not compile. */
  readonly dropped: ReadonlySet<number>;
  run(request: RunRequest): Promise<Run>;
  close(): Promise<void>;
}

export interface TestTool {
  name: string;
  language: BreakLanguage;
  /**
   * Whether this folder of the checkout is the top of a package that it tests, given the test
   * command that a person named, if any. It runs nothing.
   */
  tests(checkout: string, folder: string, command?: string): boolean;
  /** What a person would type, in the package's folder, to run the suite or one test. */
  command(test?: TestResult): string;
  /** Rejects with a `CliError` that gives the command to try, if the tool is not installed. */
  open(site: Site): Promise<Session>;
}
