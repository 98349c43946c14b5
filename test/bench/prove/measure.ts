import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { execa, execaSync } from "execa";
import { launcher } from "../../../cli/platform/launch/build.js";
import { atCommit, changeAt, editOneLine, git, tidier } from "./clone.ts";
import { peersByTool } from "./peers.ts";

const takesFiles = ["vitest", "jest", "mocha", "node", "pytest"];

/** One Node for all, nothing that tells a tool that npm started it, and the suite's own variables. */
function environmentFor({ test, tool }) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(ASSAY_|npm_|INIT_CWD)/.test(name),
  );
  const words = test.split(" ");
  const assigned = words.slice(
    0,
    words.findIndex((word) => !word.includes("=")),
  );
  const env = Object.fromEntries([...inherited, ...assigned.map((word) => word.split("="))]);
  const path = env.PATH.split(delimiter).filter((folder) => !folder.endsWith("node_modules/.bin"));
  env.PATH = [dirname(process.execPath), ...path].join(delimiter);
  if (tool !== "go") return env;
  // Go's build cache stays where it is, but no side may be handed a test's cached result.
  return { ...env, GOCACHE: execaSync("go", ["env", "GOCACHE"]).stdout, GOFLAGS: "-count=1" };
}

function timer({ repo, env, scratch, limit, signal }) {
  return async (command, { statuses = [0], variables = {} } = {}) => {
    const result = join(scratch, "time.json");
    const { stdout, all } = await execa(
      "python3",
      [join(import.meta.dirname, "timed.py"), String(limit), result, ...command],
      { cwd: repo, env: { ...env, ...variables }, extendEnv: false, all: true, stdin: "ignore" },
    );
    signal.throwIfAborted();
    const { wall, cpu, status, stopped } = JSON.parse(readFileSync(result, "utf8"));
    if (stopped) return { wall, cpu, failure: `stopped after ${limit} s` };
    if (statuses.includes(status)) return { wall, cpu, stdout };
    return { wall, cpu, failure: `exit ${status}: ${all.slice(-600)}` };
  };
}

async function runAssay({ time, scratch }, base) {
  const range = `${base}..HEAD`;
  const { stdout, ...run } = await time(
    [process.execPath, launcher, "prove", range, "--format", "json"],
    { statuses: [0, 1], variables: { XDG_CACHE_HOME: join(scratch, "cache") } },
  );
  return run.failure ? run : { ...run, proof: JSON.parse(stdout) };
}

async function runPeer(trial) {
  const peer = (await peersByTool[trial.tool]?.ready(trial)) ?? "it has no peer";
  if (typeof peer === "string") return { failure: peer };

  const { stdout: _, ...run } = await trial.time(peer.command, { statuses: peer.statuses });
  if (run.failure) return run;
  const gaps = peer.gaps().filter(({ path, line }) => trial.changed[path]?.includes(line));
  return { ...run, gaps, mutants: peer.mutants?.() };
}

async function runAgain(trial, base) {
  const { repo, tool, test, changed, testFiles, time } = trial;
  if (!editOneLine(repo, changed)) return undefined;

  const plain = async (files) => {
    const { wall, cpu, failure } = await time(["sh", "-c", `${test} "$@"`, "sh", ...files]);
    return { wall, cpu, failure };
  };
  const { proof: _, ...assay } = await runAssay(trial, base);
  const suite = await plain([]);
  const narrows = takesFiles.includes(tool) && testFiles.length > 0;
  return { assay, suite, ownTests: narrows ? await plain(testFiles) : suite };
}

/** Both sides on one commit. The turn says who goes first, so that drift falls on both alike. */
export function measure(clone, commit, turn, options) {
  const { repo, tool } = clone;
  return atCommit(repo, commit, async () => {
    const scratch = mkdtempSync(join(tmpdir(), "assay-bench-"));
    try {
      const trial = {
        ...options,
        ...clone,
        ...changeAt(repo),
        scratch,
        env: environmentFor(clone),
      };
      trial.time = timer(trial);
      const base = git(repo, "rev-parse", "HEAD^");
      const row = { repo, commit, tool, lines: Object.values(trial.changed).flat().length };
      if (row.lines === 0) return { ...row, skipped: "it adds no line of code" };

      const tidy = tidier(repo);
      for (const side of turn % 2 ? ["peer", "assay"] : ["assay", "peer"]) {
        const running = side === "peer" ? runPeer(trial) : runAssay(trial, base);
        row[side] = await running.catch((error) => ({ failure: error.message }));
        options.signal.throwIfAborted();
        tidy();
      }
      if (options.once || row.assay.failure) return row;
      return { ...row, again: await runAgain(trial, base) };
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  });
}
