import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, delimiter, join, resolve } from "node:path";
import { Command } from "commander";
import { execaSync } from "execa";
import { launcher, root } from "../../../cli/platform/launch/build.js";
import { wholeNumber } from "../../../cli/platform/terminal.ts";
import { median, rounded, withSpread } from "../load.ts";
import { timeCi } from "./ci.ts";
import { changedFiles, chooseCommits, sizes } from "./commits.ts";
import { timeVerbs } from "./verbs.ts";

const releaseCommit = "4bdea15";
const rules = "@secretlint/secretlint-rule-preset-recommend";
const timesAsFast = { release: 3, secretlint: 2 };

const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

/** The peers are installed on first use, so that no other install carries them. */
function installed(name, install) {
  const folder = join(root, ".build/peers", name);
  if (!existsSync(join(folder, "node_modules/.package-lock.json"))) {
    console.error(`Installing ${name}…`);
    mkdirSync(folder, { recursive: true });
    install(folder);
  }
  return folder;
}

function installRelease(cwd) {
  const archive = execaSync("git", ["archive", releaseCommit], {
    cwd: root,
    encoding: "buffer",
    stripFinalNewline: false,
  });
  execaSync("tar", ["-x"], { cwd, input: archive.stdout });
  execaSync("npm", ["ci", "--omit=dev"], { cwd });
}

function installSecretlint(cwd) {
  const version = manifestIn(root).dependencies[rules];
  execaSync("npm", ["install", "--prefix=.", `secretlint@${version}`, `${rules}@${version}`], {
    cwd,
  });
}

/** Each tool's arguments to Node, and the folder that it starts in. */
function commandsFor(sample, { release, secretlint }) {
  const review = ["review", `${sample.commit}~1..${sample.commit}`];
  const { folder, paths } = changedFiles(sample);
  const linter = join(secretlint, "node_modules/secretlint/bin/secretlint.js");
  const settings = ["--secretlintrcJSON", JSON.stringify({ rules: [{ id: rules }] }), "--no-glob"];
  return {
    assay: [sample.clone, launcher, ...review],
    release: [sample.clone, join(release, manifestIn(release).bin.assay), ...review],
    secretlint: [folder, linter, ...settings, "--", ...paths],
    node: [folder, "--eval", ""],
  };
}

/** No model, and nothing that tells a tool that npm started it. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(ASSAY_|npm_|INIT_CWD)/.test(name)),
);

function millisecondsOf(node, [cwd, ...args]) {
  const startedAt = performance.now();
  const { status, stderr } = spawnSync(node, args, { cwd, env, maxBuffer: Infinity });
  const elapsedMs = performance.now() - startedAt;
  // A tool that crashes exits with 1 too, as one that found a problem does, but says so here.
  if (status !== 0 && (status !== 1 || /Error/.test(stderr))) {
    throw new Error(`${args.join(" ")} could not run in ${cwd}: ${stderr}`);
  }
  return elapsedMs;
}

/** The tools take turns, and each round starts with the next, so that drift falls on all alike. */
function timeSample(sample, options) {
  const tools = Object.entries(commandsFor(sample, options)).map(([name, command]) => ({
    name,
    command,
    times: [],
  }));
  for (let round = 0; round < options.rounds; round++) {
    for (const turn of tools.keys()) {
      const { command, times } = tools[(round + turn) % tools.length];
      times.push(millisecondsOf(options.node, command));
    }
  }
  return Object.fromEntries(tools.map(({ name, times }) => [name, rounded(median(times), 0)]));
}

export async function run(args) {
  const options = new Command("npm run bench -- local")
    .option("--repo <clones...>", "by default those in ASSAY_BENCH_CLONES, or this repository")
    .option("--release <folder>", `an installed checkout of ${releaseCommit}`)
    .option("--secretlint <folder>", "a project in which it and its preset are installed")
    .option("--node <file>", "the Node that starts every tool", process.execPath)
    .option("--commits <count>", "of each size, from each clone", wholeNumber, 4)
    .option("--rounds <count>", "runs of each tool on each commit", wholeNumber, 5)
    .option("--ci", "time only what `assay ci` adds")
    .option("--verbs", "time only the other local verbs, with no peer")
    .parse(args, { from: "user" })
    .opts();
  if (options.ci) return timeCi(options.rounds);

  const clones = options.repo ?? (process.env.ASSAY_BENCH_CLONES || root).split(delimiter);
  const samples = clones.flatMap((clone) => chooseCommits(resolve(clone), options.commits));
  if (samples.length === 0) throw new Error("The clones hold no commit of either size.");
  if (options.verbs) return timeVerbs(samples, options.rounds);

  const job = await timeCi(options.rounds);
  options.release = resolve(options.release ?? installed("release", installRelease));
  options.secretlint = resolve(options.secretlint ?? installed("secretlint", installSecretlint));
  // The first run of a version builds it.
  timeSample(samples[0], { ...options, rounds: 1 });

  const commits = samples.map((sample) => {
    const { clone, commit, size, lines } = sample;
    const name = `${basename(clone)} ${commit.slice(0, 7)}`;
    console.error(name);
    return { commit: name, size, lines, ...timeSample(sample, options) };
  });

  const medians = [];
  const targets = [];
  for (const size of Object.keys(sizes)) {
    const rows = commits.filter((row) => row.size === size);
    if (rows.length === 0) continue;

    const summary = { size, commits: rows.length };
    for (const tool of ["assay", "release", "secretlint", "node"]) {
      summary[`${tool}, ms`] = withSpread(
        rows.map((row) => row[tool]),
        0,
      );
    }
    for (const [peer, target] of Object.entries(timesAsFast)) {
      const ratios = rows.map((row) => row[peer] / row.assay);
      summary[`against ${peer}`] = withSpread(ratios, 2);
      const measure = `times as fast as ${peer}, on ${size} commits`;
      targets.push({
        measure,
        value: rounded(median(ratios)),
        target,
        met: median(ratios) >= target,
      });
    }
    medians.push(summary);
  }
  return { targets: [...targets, ...job.targets], commits, medians, ci: job.ci };
}
