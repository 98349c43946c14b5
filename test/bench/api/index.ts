import { parseArgs } from "node:util";
import { execa } from "execa";
import { atMost, median, rounded, timed } from "../load.ts";
import { lifeCalls, otherWriteCalls, pageCalls, readCalls, verbCalls } from "./calls.ts";
import { scanningStatements } from "./plans.ts";
import { openSite } from "./site.ts";
import { soak } from "./soak.ts";

/** Even the small workspace fills a page of each list, so that both sides send the same rows. */
const sizes = {
  small: { pullRequests: 300, requirements: 60, developers: 1 },
  large: { pullRequests: 91_000, requirements: 9000, developers: 200 },
};

/** Times each call on both sites in turn, so that both meet the same weather. */
async function compare(sites, callsOf, { warmUps = 1, repeats }) {
  const [small, large] = await Promise.all(sites.map(callsOf));
  const samples = small.map(() => [[], []]);
  for (let round = -warmUps; round < repeats; round++) {
    for (const [index, pair] of samples.entries()) {
      for (const [side, calls] of [small, large].entries()) {
        const sample = await timed(calls[index].run);
        if (round >= 0) pair[side].push(sample);
      }
    }
  }

  return samples.map((pair, index) => {
    const [smallMs, largeMs] = pair.map((side) => rounded(median(side.map(({ ms }) => ms)), 1));
    const status = [...new Set(pair.flat().map((sample) => sample.result))].join("/");
    return { name: small[index].name, status, smallMs, largeMs, ratio: rounded(largeMs / smallMs) };
  });
}

const worst = (rows, by) => rows.toSorted((a, b) => b[by] - a[by]);

const nodeStart = {
  name: "node -e 0",
  run: async () => (await execa(process.execPath, ["-e", "0"])).exitCode,
};

async function timeEverything() {
  const sites = [await openSite(sizes.small), await openSite(sizes.large)];
  try {
    console.error(
      "timing",
      sites.map(({ size }) => size),
    );
    const reads = await compare(sites, readCalls, { repeats: 25 });
    const pages = await compare(sites, pageCalls, { repeats: 25 });
    const [bareNode, ...verbs] = await compare(sites, (site) => [nodeStart, ...verbCalls(site)], {
      repeats: 5,
    });
    const lives = await compare(sites, lifeCalls, { repeats: 15 });
    const writes = await compare(sites, otherWriteCalls, { warmUps: 0, repeats: 1 });
    return { sizes: sites.map(({ size }) => size), bareNode, reads, pages, verbs, lives, writes };
  } finally {
    await Promise.all(sites.map((site) => site.stop()));
  }
}

export async function run(args) {
  const options = { soak: { type: "string", default: "0" }, only: { type: "string" } };
  const { values } = parseArgs({ args, options });
  const wanted = (part) => !values.only || values.only === part;
  const result = { targets: [] };

  if (wanted("times")) {
    const { reads, pages, lives, verbs, writes, ...rest } = await timeEverything();
    const compared = worst([...reads, ...pages, ...lives, ...verbs], "ratio");
    const [slowestVerb] = worst(verbs, "smallMs");

    Object.assign(result, rest, { compared, writesOnce: worst(writes, "largeMs") });
    result.targets.push(
      atMost(`large over small, at worst (${compared[0].name})`, compared[0].ratio, 2),
      atMost(
        `ms added to Node's start, at worst (${slowestVerb.name})`,
        Math.round(slowestVerb.smallMs - rest.bareNode.smallMs),
        150,
      ),
    );
  }
  if (wanted("plans")) {
    const scans = await scanningStatements();
    result.scans = scans;
    result.targets.push(atMost("statements that read a whole table", scans.length, 0));
  }
  if (Number(values.soak) > 0) {
    result.soak = await soak(Number(values.soak));
    result.targets.push(
      atMost(`heap at the end of ${values.soak} minutes, over early on`, result.soak.growth, 1.1),
    );
  }
  return result;
}
