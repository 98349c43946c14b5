// Runs in Vitest's worker. Vitest walks two lists there, of files to load and of loaded files to
// run, and this adds to one or the other for each job, so the worker never comes to an end.
import { createRequire } from "node:module";
import { connect } from "node:net";
import { join, sep } from "node:path";
import { setImmediate } from "node:timers/promises";
import { type Answer, channelOver, type Job, type Setup } from "./messages.ts";
import { type Named, namer, Recorder } from "./recorder.ts";

interface Task {
  type: string;
  name: string;
  mode: string;
  retry?: unknown;
  pending?: boolean;
  location?: { line: number };
  result?: { state: string; errors?: unknown[] };
  tasks?: Task[];
}

interface Runner {
  config: { isolate: boolean; poolOptions?: Record<string, object> };
  snapshotClient?: { clear(): void };
  __vitest_executor?: { mocker: { reset(): void } };
  onBeforeCollect?(paths: string[]): unknown;
  onBeforeRunFiles?(files: Task[]): unknown;
  onAfterRunFiles?(files: Task[]): unknown;
  onBeforeRunTask?(test: Task): unknown;
  onAfterRunTask?(test: Task): unknown;
  onAfterRunSuite?(suite: Task): unknown;
  onTaskUpdate?(): unknown;
}

interface WorkerState {
  filepath: string;
  ctx: { files: unknown[] };
  moduleCache: Map<string, unknown>;
}

/** Version 3 walks a copy of the list of files, so there we load the next one ourselves. */
interface Loader {
  vi: Record<"resetConfig" | "restoreAllMocks" | "resetModules", () => void>;
  startTests(files: unknown[], runner: Runner): Promise<unknown>;
}

const pause = setImmediate;
const stateOfWorker = () => Reflect.get(globalThis, "__vitest_worker__") as WorkerState;
const testsIn = (task: Task): Task[] => task.tasks?.flatMap(testsIn) ?? [task];
const errorOf = (task: Task) => task.result?.errors?.[0];

export function runnerOver(
  Base: new (config: Runner["config"]) => Runner,
  { setup, address }: { setup: Setup; address: string },
  loader?: Loader,
) {
  const channel = channelOver<Answer, Job | null>(connect(address));
  const recorder = new Recorder(setup);
  const required = createRequire(address).cache;

  let job: Job | null | undefined;
  let toRun: Task[] = [];
  let names = new Map<Task, Named>();
  /** Each task as it was collected, since a run changes it. */
  let collected = new Map<Task, Pick<Task, "mode" | "tasks" | "result">>();
  let strayErrors: unknown[] = [];
  /** Files that leave errors unhandled with no break on, so that those show nothing. */
  const untidy = new Set<string>();

  function remember(file: Task, path: string): void {
    const name = namer(job?.project);
    names = new Map();
    collected = new Map();
    const visit = (task: Task, titles: string[]) => {
      collected.set(task, { mode: task.mode, tasks: task.tasks, result: task.result });
      if (!task.tasks) names.set(task, name(path, titles, task.location?.line));
      for (const child of task.tasks ?? []) visit(child, [...titles, child.name]);
    };
    visit(file, []);
  }

  /** Puts a task back as it was collected, without the tests that the job leaves out. */
  function choose(task: Task): boolean {
    Object.assign(task, collected.get(task), { retry: 0, pending: undefined });
    const named = names.get(task);
    if (named) return recorder.wants(named);

    task.tasks = task.tasks?.filter(choose);
    return Boolean(task.tasks?.length);
  }

  function reportRest(task: Task, ran: Set<Task>): void {
    const named = names.get(task);
    if (named && !ran.has(task)) {
      recorder.finish(named, task.result?.state === "fail" ? "failed" : "skipped", errorOf(task));
    }
    for (const child of task.tasks ?? []) reportRest(child, ran);

    if (task.tasks && errorOf(task)) {
      const meant = testsIn(task).filter((test) => collected.get(test)?.mode === "run");
      recorder.blame(
        meant.flatMap((test) => names.get(test) ?? []),
        errorOf(task),
      );
    }
  }

  function forgetRequired(): void {
    for (const path of Object.keys(required)) {
      const own = path.startsWith(setup.root + sep) && !path.includes(`${sep}node_modules${sep}`);
      if (own) delete required[path];
    }
  }

  function specificationOf({ files: [file = ""] }: Job): unknown {
    const filepath = join(setup.root, file).replaceAll("\\", "/");
    return typeof stateOfWorker().ctx.files[0] === "string" ? filepath : { filepath };
  }

  return class extends Base {
    #ran = new Set<Task>();

    constructor(config: Runner["config"]) {
      super(config);
      // This is what has Vitest forget modules between the files of one worker.
      config.isolate = true;
      for (const pool of Object.values(config.poolOptions ?? {})) {
        Object.assign(pool, { isolate: true });
      }
    }

    override async onBeforeCollect(paths: string[]) {
      if (job === undefined) {
        job = await channel.next();
        if (job) recorder.begin(job, "clean");
        recorder.install(globalThis);
        process.on("unhandledRejection", (error) => strayErrors.push(error));
        process.on("uncaughtExceptionMonitor", (error) => strayErrors.push(error));
        // Nobody reads these, and sending them costs more than most tests do.
        this.onTaskUpdate = async () => {};
      }
      await super.onBeforeCollect?.(paths);
    }

    override async onBeforeRunFiles(files: Task[]) {
      await super.onBeforeRunFiles?.(files);
      const [file] = files;
      const path = job?.files[0];
      if (!file || !path) return;

      toRun = files;
      remember(file, path);
      recorder.loaded();
      channel.send({ testing: true });

      if (errorOf(file)) {
        recorder.didNotLoad(path, errorOf(file));
        files.pop();
        await this.#answer(file);
      } else if (!choose(file)) {
        files.pop();
        await this.#answer(file);
      }
    }

    override async onBeforeRunTask(test: Task) {
      if (recorder.settled) test.mode = "skip";
      await super.onBeforeRunTask?.(test);
      const named = names.get(test);
      if (named && test.mode === "run") recorder.start(named);
    }

    override async onAfterRunTask(test: Task) {
      await super.onAfterRunTask?.(test);
      const named = names.get(test);
      this.#ran.add(test);
      const status = test.result?.state === "fail" ? "failed" : "passed";
      if (named) recorder.finish(named, status, errorOf(test));
    }

    override async onAfterRunSuite(suite: Task) {
      if (suite !== toRun.at(-1)) return void (await super.onAfterRunSuite?.(suite));

      // Before Vitest closes the file, which takes the snapshots of tests left out for obsolete.
      reportRest(suite, this.#ran);
      await this.#weighStrayErrors();
      await super.onAfterRunSuite?.(suite);
      this.snapshotClient?.clear();
      await this.#answer(suite);
    }

    async #weighStrayErrors() {
      await pause();
      const [error] = strayErrors;
      const path = job?.files[0] ?? "";
      if (strayErrors.length > 0 && !job?.broken) untidy.add(path);
      if (strayErrors.length > 0 && !untidy.has(path)) {
        const last = [...this.#ran].slice(-1).flatMap((test) => names.get(test) ?? []);
        recorder.blame(last, error);
      }
    }

    /** Reports the job, and gives Vitest the next. */
    async #answer(file: Task): Promise<void> {
      channel.send({ outcome: recorder.end() });
      job = await channel.next();
      this.#ran.clear();
      strayErrors = [];
      if (!job) return;

      if (!recorder.canReuse(job)) {
        recorder.begin(job, "again");
        forgetRequired();
        if (!loader) stateOfWorker().ctx.files.push(specificationOf(job));
        return;
      }
      recorder.begin(job, "warm");
      channel.send({ testing: true });
      if (choose(file)) toRun.push(file);
      else await this.#answer(file);
    }

    override async onAfterRunFiles(files: Task[]) {
      await super.onAfterRunFiles?.(files);
      if (!loader || !job) return;

      const state = stateOfWorker();
      const next = specificationOf(job) as string | { filepath: string };
      loader.vi.resetConfig();
      loader.vi.restoreAllMocks();
      this.__vitest_executor?.mocker.reset();
      loader.vi.resetModules();
      for (const id of state.moduleCache.keys()) {
        if (id.startsWith("mock:")) state.moduleCache.delete(id);
      }
      state.filepath = typeof next === "string" ? next : next.filepath;
      await loader.startTests([typeof next === "string" ? { filepath: next } : next], this);
    }
  };
}
