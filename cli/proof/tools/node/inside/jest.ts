// Starts the project's own Jest with a runner that never ends, and that takes jobs. Within a loaded
// file, Jest walks the root's list of blocks, and this adds the file's tests to it for each job.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { runInContext } from "node:vm";
import { drive, type Host, requireThere, setup } from "./driver.ts";
import { followJasmine } from "./jasmine.ts";
import type { Job } from "./messages.ts";
import { fromRoot, lineIn, type Named, namer, Recorder } from "./recorder.ts";

interface Config {
  testRunner: string;
  globalSetup?: string;
  transform: [pattern: string, path: string, options: object][];
  globals: Record<string, object>;
}

interface TestFile {
  path: string;
  context: { config: Config };
}

/** A test, or a block of them. */
interface Entry {
  name: string;
  mode?: string;
  errors?: unknown[];
  asyncError?: Error;
  hooks?: { type: string }[];
  children?: Entry[];
}

interface Event {
  name: string;
  test?: Entry;
  describeBlock?: Entry;
  hook?: { type: string };
  error?: unknown;
}

interface Environment {
  global: Record<symbol, unknown>;
  getVmContext?(): object | null;
  handleTestEvent?(event: Event, state: { rootDescribeBlock: Entry }): unknown;
}

type Expectations = { state: { snapshotState?: { clear(): void } } } | undefined;

const near = (name: string, other: string) =>
  requireThere.resolve(name, { paths: [dirname(other)] });
const jestPath = requireThere.resolve("jest");
const jest = requireThere(jestPath);
const recorder = new Recorder(setup);

let host: Host;
let files: TestFile[] = [];
let setsUp = false;
let job: Job | undefined;
/** Which of the projects that have the job's file is running it, and how many there are. */
let turn = { index: 0, count: 1 };
let usualFramework = "";
/** The job that arrived while a file was held, and that needs another load. */
let heldOver: Job | undefined;

const testsIn = (entry: Entry): Entry[] => entry.children?.flatMap(testsIn) ?? [entry];
const isForAll = (hook: { type: string }) => hook.type.endsWith("All");

async function related(paths: string[]): Promise<TestFile[]> {
  const found = new Set<string>();
  for (const context of new Set(files.map((file) => file.context))) {
    const { tests } = await new jest.SearchSource(context).findRelatedTests(new Set(paths), false);
    for (const test of tests) found.add(test.path);
  }
  return files.filter((file) => found.has(file.path));
}

async function nextJob(): Promise<Job | undefined> {
  for (let question = await host.next(); question; question = await host.next()) {
    if ("job" in question) return question.job;
    const { relatedTo } = question.list;
    const found = relatedTo ? await related(relatedTo) : files;
    host.send({ files: found.map((file) => fromRoot(setup.root, file.path)), setsUp });
  }
  return undefined;
}

/** Reports a job, and tells whether the next can run on the file as it is loaded. */
async function staysLoaded(environment: Environment): Promise<boolean> {
  if (turn.count > 1) return false;

  host.send({ outcome: recorder.end() });
  job = undefined;
  heldOver = await nextJob();
  if (!heldOver || !recorder.canReuse(heldOver)) return false;

  [job, heldOver] = [heldOver, undefined];
  recorder.begin(job, "warm");
  const expectations = environment.global[Symbol.for("$$jest-matchers-object")];
  (expectations as Expectations)?.state.snapshotState?.clear();
  return true;
}

/** Follows one loaded file's events, for as many jobs as it can serve. */
function follower(environment: Environment, path: string) {
  const names = new Map<Entry, Named>();
  const collected = new Map<Entry, Entry>();
  let block: Entry | undefined;

  function remember(top: Entry): void {
    const name = namer(turn.index);
    const visit = (entry: Entry, titles: string[]) => {
      collected.set(entry, { ...entry });
      for (const child of entry.children ?? []) visit(child, [...titles, child.name]);
      if (entry.children) return;

      const line = job?.tests ? undefined : lineIn(entry.asyncError, path);
      names.set(entry, name(fromRoot(setup.root, path), titles, line));
    };
    visit(top, []);
  }

  /** Puts an entry back as it was collected, without the tests that the job leaves out. */
  function choose(entry: Entry): boolean {
    Object.assign(entry, collected.get(entry));
    const named = names.get(entry);
    if (named) {
      // Tests that run side by side could not be told apart.
      Object.assign(entry, { errors: [...(entry.errors ?? [])], concurrent: false });
      return recorder.wants(named);
    }
    entry.children = entry.children?.filter(choose);
    return Boolean(entry.children?.length);
  }

  function offer(root: Entry, tests: Entry): void {
    choose(tests);
    root.children?.push(tests);
    host.send({ testing: true });
  }

  return async (event: Event, root: Entry) => {
    const named = event.test && names.get(event.test);

    if (event.name === "run_start") {
      environment.global[Symbol.for("RETRY_TIMES")] = 0;
      block = { ...root, hooks: root.hooks?.filter(isForAll) };
      root.hooks = root.hooks?.filter((hook) => !isForAll(hook));
      root.children = [];
      remember(block);
      recorder.loaded();
      offer(root, block);
    } else if (named && event.test) {
      const [error] = [event.test.errors?.[0]].flat().filter((each) => each !== undefined);
      if (event.name === "test_start" && recorder.settled) event.test.mode = "skip";
      else if (event.name === "test_start") recorder.start(named);
      else if (/^test_(skip|todo)$/.test(event.name)) recorder.finish(named, "skipped");
      else if (event.name === "test_done") {
        recorder.finish(named, event.test.errors?.length ? "failed" : "passed", error);
      }
    } else if (event.name === "hook_failure" && event.hook?.type === "afterAll") {
      const tests = event.describeBlock ? testsIn(event.describeBlock) : [];
      recorder.blame(
        tests.flatMap((test) => (test.mode === "skip" ? [] : (names.get(test) ?? []))),
        event.error,
      );
    } else if (event.name === "run_describe_finish" && block && event.describeBlock === block) {
      if (await staysLoaded(environment)) offer(root, block);
    }
  };
}

export function framework(...given: [object, Config, Environment, object, string]) {
  const [, , environment, , path] = given;
  recorder.install(environment.global);
  // Each read of a context's global object calls out of V8, which a loop feels. A constant does not.
  const context = environment.getVmContext?.();
  if (context) runInContext("const __assayOn = this.__assayOn;", context);

  const usual = requireThere(usualFramework);
  const run = () => (usual.default ?? usual)(...given);
  if (/jasmine2/.test(usualFramework)) {
    const file = { path, name: fromRoot(setup.root, path), project: turn.index };
    followJasmine(environment.global, file, recorder, {
      onTesting: () => host.send({ testing: true }),
      runsAgain: () => staysLoaded(environment),
    });
    return run();
  }

  const own = environment.handleTestEvent?.bind(environment);
  const follow = follower(environment, path);
  environment.handleTestEvent = async (event, state) => {
    await own?.(event, state);
    await follow(event, state.rootDescribeBlock);
  };
  return run();
}

/** Jest takes its parts as files. */
function fileFor(name: string): string {
  const path = join(setup.besidePackages, `${name}-${process.pid}.cjs`);
  writeFileSync(path, `module.exports = require(${JSON.stringify(__filename)}).${name};`);
  return path;
}

/** The switch has no type, and checking types is most of what ts-jest costs. */
function withoutTypeChecks(config: Config): Config {
  const lenient = (options: object = {}) => ({
    ...(setup.filesCompileAlone && !("useESM" in options) && { isolatedModules: true }),
    ...options,
    diagnostics: false,
  });
  const isTyped = (path: string) => /ts-jest|jest-preset-angular/.test(path);
  if (!config.transform.some(([, path]) => isTyped(path))) return config;

  return {
    ...config,
    transform: config.transform.map(([pattern, path, options]) => [
      pattern,
      path,
      isTyped(path) ? lenient({ ...config.globals["ts-jest"], ...options }) : options,
    ]),
    globals: { ...config.globals, "ts-jest": lenient(config.globals["ts-jest"]) },
  };
}

export class Runner {
  readonly isSerial = true;
  readonly #settings: object;

  constructor(settings: { globalSetup?: string }) {
    setsUp = Boolean(settings.globalSetup);
    this.#settings = { ...settings, collectCoverage: false, updateSnapshot: "none", silent: true };
  }

  async runTests(found: TestFile[]): Promise<void> {
    files = found;
    setsUp ||= files.some((file) => file.context.config.globalSetup);
    await this.#serve().catch((error) => host.send({ fault: error.message }));
  }

  async #serve(): Promise<void> {
    const testRunner = fileFor("framework");
    const contexts = new Map(
      [...new Set(files.map((file) => file.context))].map((context) => [
        context,
        { ...context, config: { ...withoutTypeChecks(context.config), testRunner } },
      ]),
    );

    for (job = await nextJob(); job; job = heldOver ?? (await nextJob())) {
      heldOver = undefined;
      const [name = ""] = job.files;
      const mine = files.filter((file) => fromRoot(setup.root, file.path) === name);
      recorder.begin(job, "clean");

      for (const [index, file] of mine.entries()) {
        turn = { index, count: mine.length };
        usualFramework = file.context.config.testRunner;
        const error = await this.#load({ ...file, context: contexts.get(file.context) });
        if (error && job) recorder.didNotLoad(name, error);
      }
      if (job) host.send({ outcome: recorder.end() });
    }
  }

  /** Runs a file as Jest would, and gives what kept it from running. */
  async #load(file: object): Promise<unknown> {
    const usual = requireThere(near("jest-runner", near("@jest/core", jestPath)));
    const runner = new (usual.default ?? usual)(this.#settings, {});
    const watcher = { isInterrupted: () => false, on() {} };
    const options = { serial: true };

    let error: unknown;
    const fail = async (_file: unknown, thrown: unknown) => {
      error = thrown;
    };
    // Until version 27, it takes three callbacks before the options.
    if (runner.runTests.length > 3) {
      const ignore = async () => {};
      await runner.runTests([file], watcher, ignore, ignore, fail, options);
    } else {
      runner.on("test-file-failure", ([failed, thrown]: unknown[]) => fail(failed, thrown));
      await runner.runTests([file], watcher, options);
    }
    return error;
  }
}

drive(async (given) => {
  host = given;
  files = [];
  const unwanted =
    /^(--watch|--watchAll|--onlyChanged|-o|--forceExit|--(no-)?watchman|--(no-)?coverage)(=|$)/;
  await jest.run([
    ...setup.args.filter((word) => !unwanted.test(word)),
    `--runner=${fileFor("Runner")}`,
    `--cacheDirectory=${join(setup.cache, "jest")}`,
    "--watchman=false",
    "--coverage=false",
    "--passWithNoTests",
    "--forceExit=false",
  ]);
  // Where Jest found no test file, it started no runner to say so.
  await nextJob();
});
