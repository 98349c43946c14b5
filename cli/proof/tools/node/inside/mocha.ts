// Starts the project's own Mocha, and takes over once it has read its options and found its files.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { drive, type Host, type Request, requireThere, setup } from "./driver.ts";
import type { Job } from "./messages.ts";
import { fromRoot, lineIn, type Named, namer, Recorder } from "./recorder.ts";

interface Runnable {
  type: string;
  title: string;
  file?: string;
  pending: boolean;
  parent: Suite;
  titlePath(): string[];
}

interface Suite {
  tests: Runnable[];
  suites: Suite[];
  _onlyTests: Runnable[];
  _onlySuites: Suite[];
  hasOnly(): boolean;
  filterOnly(): void;
  bail(stop: boolean): void;
}

interface Runner {
  on(event: string, listener: (runnable: Runnable, error: unknown) => void): Runner;
}

interface Mocha {
  files: string[];
  suite: Suite;
  cleanReferencesAfterRun(clean: boolean): void;
  reporter(reporter: (runner: Runner) => void): void;
  run(done: () => void): void;
}

const home = dirname(requireThere.resolve("mocha/package.json"));
const part = (name: string) => {
  const path = join(home, "lib", name);
  return requireThere(existsSync(`${path}.cjs`) ? `${path}.cjs` : path);
};
const recorder = new Recorder(setup);
const names = new Map<Runnable, Named>();
const lines = new Map<Runnable, number | undefined>();
const collected = new Map<Suite, Pick<Suite, "tests" | "suites">>();

const testsIn = (suite: Suite): Runnable[] => [...suite.tests, ...suite.suites.flatMap(testsIn)];

function remember(root: Suite): void {
  if (root.hasOnly()) root.filterOnly();
  const visit = (suite: Suite) => {
    Object.assign(suite, { _onlyTests: [], _onlySuites: [] });
    collected.set(suite, { tests: suite.tests, suites: suite.suites });
    suite.suites.forEach(visit);
  };
  visit(root);

  const name = namer();
  for (const test of testsIn(root)) {
    names.set(test, name(fromRoot(setup.root, test.file ?? ""), test.titlePath(), lines.get(test)));
  }
}

function choose(suite: Suite, job: Job): boolean {
  const { tests = [], suites = [] } = collected.get(suite) ?? {};
  suite.bail(job.broken !== 0);
  suite.suites = suites.filter((inner) => choose(inner, job));
  suite.tests = tests.filter((test) => {
    const named = names.get(test);
    return named && job.files.includes(named.file) && recorder.wants(named);
  });
  return suite.tests.length + suite.suites.length > 0;
}

/** A test is held open past its own end, so that its `afterEach` hooks count as its own. */
function report(runner: Runner): void {
  let open: { named: Named; status: "passed" | "failed" | "skipped"; error?: unknown } | undefined;
  const close = () => {
    if (open) recorder.finish(open.named, open.status, open.error);
    open = undefined;
  };
  const turnTo = (test: Runnable) => {
    const named = names.get(test);
    if (!named || open?.named === named) return;
    close();
    open = { named, status: "passed" };
    recorder.start(named);
  };

  runner
    .on("test", turnTo)
    .on("pending", (test) => {
      turnTo(test);
      if (open) open.status = "skipped";
    })
    .on("fail", (runnable, error) => {
      if (open && (runnable.type === "test" || / each" hook/.test(runnable.title))) {
        Object.assign(open, { status: "failed", error });
        return;
      }
      close();
      const tests = runnable.parent ? testsIn(runnable.parent).filter((test) => !test.pending) : [];
      recorder.blame(
        tests.flatMap((test) => names.get(test) ?? []),
        error,
      );
    })
    .on("hook", (hook) => / all" hook/.test(hook.title) && close())
    .on("suite", close)
    .on("end", close);
}

async function serve(host: Host, first: Request, mocha: Mocha, load: () => Promise<void>) {
  const files = mocha.files.map((file) => fromRoot(setup.root, file));
  let loaded = false;

  for (let question: Request | undefined = first; question; question = await host.next()) {
    if ("list" in question) {
      host.send({ files });
      continue;
    }
    const { job } = question;
    // What Mocha's options require has been loaded by now, with no break on.
    const late = question !== first && job.broken !== 0;
    if (loaded ? !recorder.canReuse(job, "any") : late) return host.send({ spent: true });

    if (question !== first) recorder.begin(job, loaded ? "warm" : "clean");
    recorder.install(globalThis);
    try {
      if (!loaded) await load();
    } catch (error) {
      const { stack = "", message = "" } = error as Error;
      const named = job.files.find((file) => `${stack} ${message}`.includes(file));
      // Mocha runs nothing unless every file loads.
      for (const file of new Set([named ?? [], job.files].flat())) recorder.didNotLoad(file, error);
      host.send({ outcome: recorder.end() });
      loaded = true;
      continue;
    }
    if (!loaded) remember(mocha.suite);
    loaded = true;
    recorder.loaded();

    choose(mocha.suite, job);
    mocha.cleanReferencesAfterRun(false);
    mocha.reporter(report);
    host.send({ testing: true });
    await new Promise<void>((done) => mocha.run(done));
    host.send({ outcome: recorder.end() });
  }
}

/** Mocha's own command starts Node again with the options that are Node's. */
function optionsForNode(options: Record<string, unknown>): string[] {
  const { isNodeFlag, unparseNodeFlags } = part("cli/node-flags");
  const own = Object.entries(options).filter(
    ([name]) => isNodeFlag(name) && !/^inspect/.test(name),
  );
  const listed = [options["node-option"] ?? []].flat().map((option) => `--${option}`);
  return [...unparseNodeFlags(Object.fromEntries(own)), ...listed];
}

if (Number.parseInt(requireThere("mocha/package.json").version, 10) < 8) {
  console.error("Mocha 8 or later is needed. For an older one, give its command with --test.");
  process.exit(1);
}

const options = part("cli/options").loadOptions(setup.args);
const forNode = optionsForNode(options).filter((option) => !process.execArgv.includes(option));

if (forNode.length > 0) {
  const again = [...process.execArgv, ...forNode, __filename, JSON.stringify(setup)];
  spawnSync(process.execPath, again, { stdio: [0, 1, 2, 3] });
} else {
  drive(async (host) => {
    const first = await host.next();
    if (!first) return;
    if ("job" in first) {
      recorder.begin(first.job, "clean");
      recorder.install(globalThis);
    }

    const { prototype, Runnable, Suite } = part("mocha");
    const { loadFilesAsync } = prototype;
    const { addTest } = Suite.prototype;
    Suite.prototype.addTest = function (test: Runnable) {
      if (!("job" in first && first.job.tests)) lines.set(test, lineIn(new Error(), test.file));
      return addTest.call(this, test);
    };
    Runnable.prototype.retries = () => 0;
    prototype.loadFilesAsync = async function (this: Mocha, ...given: unknown[]) {
      await serve(host, first, this, () => loadFilesAsync.apply(this, given));
      await host.next();
    };

    const ours = { watch: false, parallel: false, "forbid-only": false, reporter: "dot" };
    part("cli/cli").main(setup.args, { ...options, ...ours, w: false, p: false, R: "dot" });
    await new Promise(() => {});
  });
}
