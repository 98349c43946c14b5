// Holds the project's own Vitest open, and passes jobs to a worker that it starts through it.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { drive, type Host, requireThere, setup } from "./driver.ts";
import { type Answer, type Channel, channelOver, type Job, type Outcome } from "./messages.ts";
import { fromRoot } from "./recorder.ts";

interface Project {
  config: {
    runner?: string;
    globalSetup?: string | string[];
    pool: string;
    browser?: { enabled?: boolean };
    environmentMatchGlobs?: unknown[];
    poolMatchGlobs?: unknown[];
    snapshotOptions: { updateSnapshot: string };
  };
}

/** A pair until version 3, and an object from then on. */
type Specification = [Project, string] & { project?: Project; moduleId?: string };

interface Vitest {
  config: Project["config"] & { related?: string[] };
  projects: Project[];
  close(): Promise<void>;
  state: { getUnhandledErrors(): { message?: string; cause?: { message?: string } }[] };
  globTestSpecifications?(filters: string[]): Promise<Specification[]>;
  getRelevantTestSpecifications?(filters: string[]): Promise<Specification[]>;
  runTestSpecifications?(specifications: Specification[]): Promise<unknown>;
  globTestFiles(filters: string[]): Promise<Specification[]>;
  filterTestsBySource(specifications: Specification[]): Promise<Specification[]>;
  runFiles(specifications: Specification[], all: boolean): Promise<unknown>;
}

const ownPools = ["forks", "threads", "vmForks", "vmThreads"];
const manifest = requireThere.resolve("vitest/package.json");
const major = Number.parseInt(requireThere(manifest).version, 10);
const windows = process.platform === "win32";
const address = join(windows ? "\\\\?\\pipe" : "", setup.scratch, "socket");

const projectOf = (specification: Specification) => specification.project ?? specification[0];
const pathOf = (specification: Specification) => specification.moduleId ?? specification[1];
const fileOf = (specification: Specification) => fromRoot(setup.root, pathOf(specification));

/** Writes the module that Vitest takes as its runner: the project's own, with ours over it. */
function runnerOver(own: string | undefined, index: number): string {
  const quoted = JSON.stringify;
  const usual =
    major < 5
      ? 'import { VitestTestRunner as Base } from "vitest/runners";'
      : 'import { TestRunner as Base } from "vitest";';
  const collector = requireThere.resolve(major === 3 ? "@vitest/runner" : manifest, {
    paths: [dirname(manifest)],
  });
  const source = [
    own ? `import Base from ${quoted(own)};` : usual,
    'import { createRequire } from "node:module";',
    major === 3
      ? `import { vi } from "vitest"; import { startTests } from ${quoted(pathToFileURL(collector))};
         const again = { vi, startTests };`
      : "const again = undefined;",
    `const ours = ${quoted(join(dirname(process.argv[1] ?? ""), "vitest-runner.cjs"))};`,
    `const link = ${quoted({ setup, address })};`,
    "export default createRequire(ours)(ours).runnerOver(Base, link, again);",
  ];
  // A project's runner needs Vitest's transforms, which nothing in node_modules is given.
  const folder = own ? dirname(own) : setup.besidePackages;
  const path = join(folder, `.assay-runner-${process.pid}-${index}.mjs`);
  writeFileSync(path, source.join("\n"));
  return path;
}

async function open(): Promise<{ vitest: Vitest; filters: string[] }> {
  Object.assign(process.env, { TEST: "true", VITEST: "true" });
  process.env.NODE_ENV ??= "test";

  const api = await import(pathToFileURL(join(dirname(manifest), "dist/node.js")).href);
  const { filter = [], options = {} } = api.parseCLI?.(["vitest", ...setup.args]) ?? {};
  const { exclude, ...given } = options;
  const vitest: Vitest = await api.createVitest("test", {
    ...given,
    ...(exclude && { cliExclude: [exclude].flat() }),
    run: true,
    watch: false,
    ui: false,
    api: false,
    cache: false,
    changed: false,
    bail: 0,
    silent: true,
    allowOnly: true,
    includeTaskLocation: true,
    reporter: undefined,
    reporters: [{}],
    coverage: { enabled: false },
    typecheck: { enabled: false },
  });

  vitest.config.snapshotOptions.updateSnapshot = "none";
  for (const [index, { config }] of vitest.projects.entries()) {
    config.runner = runnerOver(config.runner, index);
  }
  return { vitest, filters: filter };
}

/** Files of one kind can follow each other in one worker. */
function kindOf(vitest: Vitest, specification: Specification): string {
  const project = projectOf(specification);
  const { environmentMatchGlobs, poolMatchGlobs, pool } = project.config;
  const alone = environmentMatchGlobs?.length || poolMatchGlobs?.length || pool.startsWith("vm");
  const path = pathOf(specification);
  const pragmas = readFileSync(path, "utf8").match(/@(?:vitest|jest)-environment.*/g);
  return `${vitest.projects.indexOf(project)} ${alone ? path : pragmas}`;
}

/** One file's outcome, from two projects that both have it. */
function joined(first: Outcome, second: Outcome): Outcome {
  const onLoad = Object.entries(first.reachedOnLoad);
  return {
    tests: [...first.tests, ...second.tests],
    reachedOnLoad: Object.fromEntries(
      onLoad.map(([file, ids]) => [file, [...ids, ...(second.reachedOnLoad[file] ?? [])]]),
    ),
    unloaded: [...first.unloaded, ...second.unloaded],
    load: first.load,
    met: first.met || second.met,
    calls: Math.max(first.calls, second.calls),
  };
}

interface Worker {
  kind: string;
  channel: Channel<Job | null, Answer>;
  ended: Promise<unknown>;
}

async function serve(host: Host): Promise<void> {
  const server = createServer().listen(address);
  const { vitest, filters } = await open();
  const all = await (vitest.globTestSpecifications?.(filters) ?? vitest.globTestFiles(filters));
  const byFile = new Map<string, Specification[]>();
  const order = (each: Specification) => vitest.projects.indexOf(projectOf(each));
  for (const each of all.sort((a, b) => order(a) - order(b))) {
    byFile.set(fileOf(each), [...(byFile.get(fileOf(each)) ?? []), each]);
  }
  const setsUp = [vitest, ...vitest.projects].some(({ config }) => config.globalSetup?.length);
  let worker: Worker | undefined;

  async function related(paths: string[]): Promise<Specification[]> {
    vitest.config.related = paths.map((path) => path.replaceAll("\\", "/"));
    const found = vitest.getRelevantTestSpecifications?.(filters);
    // A file that does not compile stops the search. Running it shows why.
    return (found ?? vitest.filterTestsBySource(all)).catch(() => all);
  }

  async function startWorker(specification: Specification, kind: string): Promise<Worker> {
    const { browser, pool } = projectOf(specification).config;
    if (browser?.enabled || !ownPools.includes(pool)) {
      throw new Error(`${fileOf(specification)} runs outside Node, where it cannot be watched.`);
    }
    worker?.channel.send(null);
    await worker?.ended;

    const connected = once(server, "connection");
    const ended =
      vitest.runTestSpecifications?.([specification]) ?? vitest.runFiles([specification], false);
    const [socket] = await Promise.race([connected, ended.then(() => [])]);
    if (socket) return { kind, channel: channelOver(socket), ended: ended.catch(() => {}) };

    const [error] = vitest.state.getUnhandledErrors();
    throw new Error(`Vitest's worker did not start. ${(error?.cause ?? error)?.message ?? ""}`);
  }

  async function run(job: Job, specification: Specification): Promise<Outcome> {
    const kind = kindOf(vitest, specification);
    // A sandbox's modules cannot be loaded twice.
    const sandboxed = projectOf(specification).config.pool.startsWith("vm");
    if (worker?.kind !== kind || job.load === "clean" || sandboxed) {
      worker = await startWorker(specification, kind);
    }
    worker.channel.send(job);
    for (;;) {
      const answer = await worker.channel.next();
      if (!answer) process.exit(1);
      if ("outcome" in answer) return answer.outcome;
      host.send(answer);
    }
  }

  for (let question = await host.next(); question; question = await host.next()) {
    if ("list" in question) {
      const { relatedTo } = question.list;
      const found = relatedTo ? await related(relatedTo) : all;
      host.send({ files: found.map((each) => fileOf(each)), setsUp });
    } else {
      const { job } = question;
      const outcomes: Outcome[] = [];
      for (const [project, specification] of (byFile.get(job.files[0] ?? "") ?? []).entries()) {
        outcomes.push(await run({ ...job, project }, specification));
      }
      host.send({ outcome: outcomes.reduce(joined) });
    }
  }

  worker?.channel.send(null);
  await worker?.ended;
  await vitest.close();
  server.close();
}

drive(serve);
