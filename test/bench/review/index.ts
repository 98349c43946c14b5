import { Command } from "commander";
import { root } from "../../../cli/platform/launch/build.js";
import { wholeNumber } from "../../../cli/platform/terminal.ts";
import { startServer } from "../../support/runtime.ts";
import { meterBaseline } from "./baseline.ts";
import { pullRequestFrom } from "./history.ts";
import { liveThrough } from "./life.ts";
import { billed } from "./model.ts";
import { scanTwice } from "./scan.ts";
import { searchLargeCheckout } from "./search.ts";

const atMost = (measure, value, target) => ({
  measure,
  value,
  target: `at most ${target}`,
  met: value <= target,
});
const ratio = (part, whole) => Math.ceil((1000 * part) / whole) / 1000;

const parts = {
  async life(server, { repo }) {
    const change = pullRequestFrom(repo);
    const { first, snapshots, metered } = await liveThrough(server, change);
    const plain = { ...(await meterBaseline(snapshots)), cachedTokens: 0 };
    const thrifty = await meterBaseline(snapshots.filter(({ settled }) => settled));
    const sides = {
      assay: metered,
      baseline: plain,
      "baseline, with a window and a cache": thrifty,
    };
    const { sha, lines } = change.opening;
    return {
      pullRequest: [{ commit: sha.slice(0, 10), lines }],
      tokens: Object.entries(sides).map(([side, usage]) => ({
        side,
        ...usage,
        billed: billed(usage),
      })),
      targets: [
        atMost("Calls for a 200-line pull request", first.calls, 10),
        atMost("Window close to sealed review (s)", first.totalMs / 1000, 60),
        atMost("Of which no call is with the model (s)", first.oursMs / 1000, 1),
        atMost("Billed tokens, against the baseline", ratio(billed(metered), billed(plain)), 0.1),
        atMost(
          "Billed tokens, against it with a window and a cache",
          ratio(billed(metered), billed(thrifty)),
          0.5,
        ),
      ],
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
    .option("--repo <dir>", "take the commits from this repository", root)
    .option("--files <count>", "files in the scan", wholeNumber, 5000)
    .option("--only <parts...>", "life, scan or search", Object.keys(parts))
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
