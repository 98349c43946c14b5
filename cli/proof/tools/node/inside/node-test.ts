// Node's runner cannot run a file's tests twice, so each job has a process, as under `node --test`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { pathToFileURL } from "node:url";
import picomatch from "picomatch";
import { drive, setup } from "./driver.ts";
import type { Answer, Job, Outcome } from "./messages.ts";
import { fromRoot } from "./recorder.ts";

const keptOutput = 2000;
const takesValue =
  /^(-r|-C|--(require|import|loader|experimental-loader|conditions|env-file|test-(reporter|name|skip|concurrency|timeout|shard|isolation|global|coverage)[\w-]*))$/;
const unwanted = /^--(watch|(experimental-)?test-(reporter|coverage|update|isolation|shard))/;

/** The script's words, as options for Node and patterns for files. */
function readWords(): { options: string[]; patterns: string[] } {
  const words = [...process.execArgv, ...setup.args];
  const [options, patterns]: [string[], string[]] = [[], []];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const option = [word, ...words.splice(0, takesValue.test(word) ? 1 : 0)];
    if (!word.startsWith("-")) patterns.push(posix.normalize(word).replace(/\/$/, ""));
    else if (!unwanted.test(word)) options.push(...option);
  }
  return { options, patterns };
}

function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = posix.join(folder, entry.name);
    if (entry.name === "node_modules" || entry.name === ".git") return [];
    return entry.isDirectory() ? filesUnder(path) : [path];
  });
}

function testFiles(patterns: string[]): string[] {
  const ending = Reflect.get(process.features, "typescript") ? "?(c|m)[jt]s" : "?(c|m)js";
  const usual = [`**/{test,test-*,*[._-]test}.${ending}`, `**/test/**/*.${ending}`];
  const given = patterns.flatMap((pattern) => [pattern, `${pattern}/**/*.${ending}`]);
  const isTest = picomatch(given.length > 0 ? given : usual);
  const found = filesUnder(".").filter((path) => isTest(path));
  return found.map((path) => fromRoot(setup.root, path));
}

async function run(job: Job, options: string[], onTesting: () => void): Promise<Answer> {
  const [file = ""] = job.files;
  const result = join(setup.scratch, "outcome");
  rmSync(result, { force: true });

  const reporter = join(setup.scratch, "reporter.mjs");
  const ours = pathToFileURL(join(__dirname, "node-test-reporter.cjs"));
  writeFileSync(reporter, `import ours from ${JSON.stringify(ours)}; export default ours.report;`);

  const hooks = [`--import=${ours}`, `--test-reporter=${pathToFileURL(reporter)}`];
  const child = spawn(process.execPath, [...options, ...hooks, join(setup.root, file)], {
    env: { ...process.env, ASSAY_JOB: JSON.stringify({ setup, job }) },
    stdio: ["ignore", "ignore", "pipe", "pipe"],
  });
  child.stdio[3]?.once("data", onTesting);
  let output = "";
  child.stderr?.on("data", (chunk) => {
    output = (output + chunk).slice(-keptOutput);
  });
  const [code] = await once(child, "exit");

  const unseen = {
    tests: [],
    reachedOnLoad: {},
    unloaded: [],
    load: "clean",
    met: false,
    calls: 0,
  };
  const outcome: Outcome = existsSync(result) ? JSON.parse(readFileSync(result, "utf8")) : unseen;
  const explained = outcome.unloaded.length > 0 || outcome.tests.some((test) => test.cause);
  // A test that was not asked for may have failed.
  const complete = outcome.tests.length === job.tests?.length;
  if (code !== 0 && !explained && !complete) {
    outcome.unloaded.push({ file, message: output.trim() || "The process ended." });
  }
  return { outcome: { ...outcome, whole: true } };
}

drive(async (host) => {
  const { options, patterns } = readWords();
  const testing = () => host.send({ testing: true });
  for (let question = await host.next(); question; question = await host.next()) {
    host.send(
      "list" in question
        ? { files: testFiles(patterns) }
        : await run(question.job, options, testing),
    );
  }
});
