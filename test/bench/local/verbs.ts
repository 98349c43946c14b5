import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { execaSync } from "execa";
import { launcher } from "../../../cli/platform/launch/build.js";
import { assay, scratchFolder } from "../../support/cli.ts";
import { median, timed, withSpread } from "../load.ts";
import { busyMs, startChargingModel } from "../review/model.ts";
import { reportFile, reports, ruledRepository } from "./inputs.ts";

const reportUnits = { small: [5, 10, 20], large: [2000, 3000, 4000] };
const ruledFolders = { small: [1, 2, 3], large: [50, 100, 200] };
const evalRepeats = { small: [1, 2, 3], large: [1, 2, 3] };

async function millisecondsOf(args, options) {
  const { result, ms } = await timed(() => assay(args, options));
  const { exitCode, stderr } = result;
  if (exitCode !== 0 && exitCode !== 1) throw new Error(`assay ${args.join(" ")}: ${stderr}`);
  return ms;
}

/** Less the time in which a call was with the model. */
async function withModel(model, args, cwd) {
  const { baseUrl, model: name, apiKey } = model.setting();
  const env = {
    ASSAY_MODEL_BASE_URL: baseUrl,
    ASSAY_MODEL_NAME: name,
    ASSAY_MODEL_API_KEY: apiKey,
  };
  const ms = await millisecondsOf(args, { cwd, env });
  return ms - busyMs(model.requests.splice(0));
}

/** From its start to its list of tools, and then one call of `review`. */
async function overMcp(cwd, commits) {
  const client = new Client({ name: "bench", version: "1" });
  const env = { XDG_CONFIG_HOME: scratchFolder() };
  const server = { command: process.execPath, args: [launcher, "mcp"], cwd, env };
  try {
    const listed = await timed(async () => {
      await client.connect(new StdioClientTransport(server));
      await client.listTools();
    });
    const called = await timed(() => client.callTool({ name: "review", arguments: { commits } }));
    if (called.result.isError) throw new Error(called.result.content[0].text);
    return { "mcp, to its tool list": listed.ms, "mcp, a review": called.ms };
  } finally {
    await client.close();
  }
}

/** `assay init` writes, so it gets a clone of its own, which is put back after each run. */
function initIn({ clone, commit }) {
  const cwd = scratchFolder();
  const git = (...args) => execaSync("git", args, { cwd });
  git("clone", "--quiet", "--shared", "--no-checkout", clone, ".");
  git("checkout", "--quiet", commit);
  const offers = [
    "--forge=github",
    "--from=https://example.com/assay.tgz",
    "--no-hook",
    "--claude",
    "--codex",
  ];
  return async () => {
    const init = await millisecondsOf(["init", ...offers], { cwd });
    git("checkout", "--quiet", ".");
    git("clean", "-dfxq");
    return { init };
  };
}

const sized = (sizes, measureOf) =>
  Object.entries(sizes).flatMap(([size, all]) =>
    all.map((each) => ({ size, measure: measureOf(each, size) })),
  );

/** Each input's size, and a function that gives the milliseconds of the verbs that run on it. */
function inputsOf(samples, model) {
  const commits = samples.map(({ clone, commit, size }) => ({
    size,
    async measure() {
      const args = ["review", `${commit}~1..${commit}`];
      return {
        review: await millisecondsOf(args, { cwd: clone }),
        "review, with a model": await withModel(model, args, clone),
        ...(await overMcp(clone, args[1])),
      };
    },
  }));
  const clones = new Map(samples.map((sample) => [sample.clone, sample]));
  const inits = [...clones.values()].map((sample) => ({ size: "clone", measure: initIn(sample) }));

  const rules = sized(ruledFolders, (folders) => {
    const cwd = ruledRepository(folders);
    const draft = () => ["practices", "draft", "--dir", scratchFolder()];
    return async () => ({
      "practices draft": await millisecondsOf(draft(), { cwd }),
      "review, with a model and written rules": await withModel(model, ["review"], cwd),
    });
  });
  const inspections = Object.entries(reports).flatMap(([kind, textOf]) =>
    sized(reportUnits, (units) => {
      const args = ["report", "inspect", reportFile(textOf(units))];
      return async () => ({ [`report inspect, ${kind}`]: await millisecondsOf(args) });
    }),
  );
  const evals = sized(evalRepeats, (repeats, size) => {
    const only = size === "small" ? ["--practice", "failures-stay-visible"] : [];
    const args = ["eval", "--repeats", String(repeats), ...only];
    return async () => ({ eval: await withModel(model, args, scratchFolder()) });
  });
  return [...commits, ...inits, ...rules, ...inspections, ...evals];
}

/** An input's time is the median of its rounds. A row has the median and range over the inputs. */
export async function timeVerbs(samples, rounds) {
  const model = await startChargingModel();
  const times = [];
  try {
    for (const { size, measure } of inputsOf(samples, model)) {
      const runs = [];
      for (let round = 0; round < rounds; round++) runs.push(await measure());
      console.error(`  ${size}: ${Object.keys(runs[0]).join("; ")}`);
      for (const verb of Object.keys(runs[0]))
        times.push({ verb, size, ms: median(runs.map((run) => run[verb])) });
    }
  } finally {
    await model.stop();
  }

  const rows = [...Map.groupBy(times, ({ verb }) => verb).values()].flatMap((ofVerb) => [
    ...Map.groupBy(ofVerb, ({ size }) => size).values(),
  ]);
  const verbs = rows.map((row) => ({
    verb: row[0].verb,
    size: row[0].size,
    inputs: row.length,
    ms: withSpread(
      row.map(({ ms }) => ms),
      0,
    ),
  }));
  return { targets: [], verbs };
}
