import { delimiter } from "node:path";
import { Command } from "commander";
import { wholeNumber } from "../../../cli/platform/terminal.ts";
import { startServer } from "../../support/runtime.ts";
import { median, withSpread } from "../load.ts";
import { meterBaseline, withBlocks } from "./baseline.ts";
import { open } from "./life.ts";
import { billed } from "./model.ts";
import { choosePulls, lifeOf } from "./pulls.ts";
import { scanTwice } from "./scan.ts";
import { searchLargeCheckout } from "./search.ts";

const atMost = (measure, value, target) => ({
  measure,
  value,
  target: `at most ${target}`,
  met: value <= target,
});
const ratio = (part, whole) => Math.ceil((1000 * part) / whole) / 1000;

/** What is measured of each pull request, and the most that its median may be. */
const lifeTargets = {
  firstCalls: ["Calls in the first review", 3],
  firstTokens: ["Uncached prompt tokens in the first review", 25_000],
  sealedS: ["Window close to sealed review (s)", 60],
  oursS: ["Of which no call is with the model (s)", 1],
  ofPlain: ["Billed tokens, against the baseline", 0.1],
  ofThrifty: ["Billed tokens, against it with a window and a cache", 0.5],
};

async function compare({ name, lines }, { first, snapshots, metered }) {
  const shown = await withBlocks(snapshots);
  const plain = { ...meterBaseline(shown), cachedTokens: 0 };
  const thrifty = meterBaseline(shown.filter(({ settled }) => settled));
  return {
    pull: name,
    lines,
    firstCalls: first.calls,
    firstTokens: first.uncachedTokens,
    sealedS: first.totalMs / 1000,
    oursS: first.oursMs / 1000,
    calls: metered.calls,
    billed: billed(metered),
    plainCalls: plain.calls,
    plainBilled: billed(plain),
    thriftyCalls: thrifty.calls,
    thriftyBilled: billed(thrifty),
    ofPlain: ratio(billed(metered), billed(plain)),
    ofThrifty: ratio(billed(metered), billed(thrifty)),
  };
}

function pullsFor({ repo, pulls }) {
  const clones = repo ?? process.env.ASSAY_BENCH_CLONES?.split(delimiter);
  if (!clones) throw new Error("Give clones with --repo, or in ASSAY_BENCH_CLONES.");
  return choosePulls(clones, pulls);
}

const parts = {
  /** One at a time, with a model that answers at once. The first meets a cold worker. */
  async first(server, options) {
    const firsts = [];
    for (const pull of pullsFor(options)) {
      console.error(`  ${pull.name}`);
      const { first, model } = await open(server, await lifeOf(pull), {});
      firsts.push({ pull: pull.name, oursS: (await first).oursMs / 1000 });
      await model.stop();
    }

    const times = firsts.map(({ oursS }) => oursS);
    const measure = "Window close to a first review's seal, alone, less the model's time (s)";
    return {
      firsts: [...firsts, { pull: "median", oursS: withSpread(times, 2) }],
      targets: [atMost(measure, median(times), lifeTargets.oursS[1])],
    };
  },

  async life(server, options) {
    const chosen = pullsFor(options);

    // A first review is mostly waiting. Each is opened once the last one's prompts are with its model.
    const changes = await Promise.all(chosen.map(lifeOf));
    const lives = [];
    for (const [index, pull] of chosen.entries()) {
      console.error(`  ${pull.name}`);
      lives.push(await open(server, changes[index]));
    }
    const firsts = await Promise.all(lives.map(({ first }) => first));

    const rows = [];
    for (const [index, pull] of chosen.entries()) {
      rows.push(await compare(pull, { ...(await lives[index].rest()), first: firsts[index] }));
      console.error(`  ${JSON.stringify(rows.at(-1))}`);
    }

    const column = (name) => rows.map((row) => row[name]);
    return {
      pulls: rows,
      medians: Object.keys(rows[0])
        .slice(1)
        .map((name) => ({ name, median: withSpread(column(name), 3) })),
      targets: Object.entries(lifeTargets).map(([name, [measure, target]]) =>
        atMost(measure, median(column(name)), target),
      ),
    };
  },

  async scan(server, { files }) {
    const { scans, exact } = await scanTwice(server, files);
    const measure = `Calls in a second scan of ${files} files, 10 changed`;
    return {
      scans,
      targets: [{ measure, value: scans[1].calls, target: "those 10 only", met: exact }],
    };
  },

  async search(server) {
    const checkout = await searchLargeCheckout(server);
    const peakMb = Math.max(...checkout.map((stage) => stage.peakMb));
    return {
      checkout,
      targets: [atMost("Memory to store and search a 100 MB checkout (MB)", peakMb, 128)],
    };
  },
};

export async function run(args) {
  const options = new Command("npm run bench -- review")
    .option("--repo <clones...>", "by default those in ASSAY_BENCH_CLONES")
    .option("--pulls <count>", "pull requests to take from them", wholeNumber, 10)
    .option("--files <count>", "files in the scan", wholeNumber, 5000)
    .option("--only <parts...>", "first, life, scan or search", Object.keys(parts))
    .parse(args, { from: "user" })
    .opts();

  const result = { targets: [] };
  for (const [name, measure] of Object.entries(parts).filter(([name]) =>
    options.only.includes(name),
  )) {
    console.error(`Measuring: ${name}`);
    // With no limit, V8 lets garbage pile up. Under this one it collects, or the worker dies.
    if (name === "search") process.env.MINIFLARE_WORKERD_V8_FLAGS = "--max-old-space-size=64";
    const server = await startServer({ inspect: name === "search" });
    const { targets, ...details } = await measure(server, options).finally(() => server.stop());
    Object.assign(result, details, { targets: [...result.targets, ...targets] });
  }
  return result;
}
