import { parseArgs } from "node:util";
import { execa } from "execa";
import { assay } from "../../support/cli.ts";
import { atMost, median, rounded } from "../load.ts";
import { judgeStatements } from "./plans.ts";
import { openSite, verbs } from "./site.ts";
import { soak } from "./soak.ts";
import * as ledger from "./stories/ledger.ts";
import { readingVerbs, readsOn } from "./stories/reads.ts";
import * as review from "./stories/review.ts";
import * as settings from "./stories/settings.ts";
import * as witness from "./stories/witness.ts";

const options = {
  /** "reads", "writes" or "verbs", or "soak" for none of them. */
  only: { type: "string" },
  /** Pull requests in the large workspace. It has a requirement for every ten. */
  large: { type: "string", default: "100000" },
  /** Of each verb. Writes have two more, and reads three times as many. */
  rounds: { type: "string", default: "3" },
  soak: { type: "string", default: "0" },
};

/** What is not timed here, and why. */
const exceptions = {
  "assay review": "the local benchmark times it",
  "assay prove": "the prove benchmark times it",
  "assay ci": "it runs those two",
  "assay mcp": "it runs those two, and passes the other tools on",
  "assay stop-hook": "it runs those two",
  "assay report run": "its time is the project's tests'",
  "assay runner": "its time is the agent's, and its calls are timed as writes",
  "assay eval": "its time is the model's",
  "assay practices draft": "its time is the model's",
  "assay init": "it calls no server",
  "assay serve": "it is the server",
  "assay demo": "it starts a server",
  "assay deploy": "its time is Wrangler's",
  "assay backup": "it copies a local server's files",
  "assay restore": "it copies a local server's files",
  "assay admin-token": "it reads a local server's files",
  "GET W/projects/{project}/wake": "it waits for work",
  "GET /v1/github-apps/return": "its time is GitHub's",
  "GET /v1/exports/{slug}/blobs/{shelf}/{blob}": "it passes one blob on",
};

/** Timed, and held to no ratio: they read everything. */
const walking = /^(GET \/v1\/exports\/|assay workspace export$|POST W\/erasures$|DELETE W$)/;

const areas = [ledger, witness, review, settings];
const timeNode = ({ time }) => time("node -e 0", () => execa(process.execPath, ["-e", "0"]));
const stories = {
  verbs: [timeNode, readingVerbs, ...areas.flatMap(({ typed }) => typed)],
  writes: areas.flatMap(({ writes }) => writes),
};

/** Plays each story on both sites in turn, so that both meet the same weather. Gives what failed. */
async function play(sites, some, rounds) {
  const faults = [];
  for (let round = 0; round < rounds && faults.length === 0; round++) {
    for (const story of some) {
      try {
        for (const site of sites) {
          await story(site);
          await site.server.settle();
        }
      } catch (error) {
        faults.push(`${story.name}: ${error.message}`);
        console.error(faults.at(-1));
      }
    }
  }
  return faults;
}

/** A read that is refused here needs a record of its own, and is left to a story. */
async function timeReads(sites, rounds) {
  const lists = sites.map(readsOn);
  for (const index of lists[0].keys()) {
    const [name] = lists[0][index];
    const statuses = await Promise.all(lists.map((list) => list[index][1]()));
    if (statuses.some((status) => status >= 500)) throw new Error(`${name}: ${statuses}`);
    if (statuses.some((status) => status >= 400)) continue;

    for (let round = 0; round < rounds; round++)
      for (const [side, site] of sites.entries()) await site.time(name, lists[side][index][1]);
  }
}

async function leftOut([site]) {
  const all = [
    ...site.routes.map(({ name }) => name),
    ...(await site.toolNames()).map((name) => `MCP ${name}`),
    ...verbs.map((name) => `assay ${name}`),
  ];
  const unclear = all.filter((name) => site.samples.has(name) === Object.hasOwn(exceptions, name));
  const stale = Object.keys(exceptions).filter((name) => !all.includes(name));
  return [
    ...unclear.map((name) => `${name}: time it in a story, or list it as an exception`),
    ...stale.map((name) => `${name}: an exception that does not exist`),
  ];
}

function compare([small, large]) {
  const rows = [...small.samples.keys()].map((name) => {
    const [smallMs, largeMs] = [small, large].map((site) => median(site.samples.get(name)));
    return {
      name,
      smallMs: rounded(smallMs, 1),
      largeMs: rounded(largeMs, 1),
      ratio: rounded(largeMs / smallMs),
    };
  });
  return rows.sort((a, b) => b.ratio - a.ratio);
}

async function timeEverything({ only, large, rounds }) {
  const startedAt = performance.now();
  const say = (part) =>
    console.error(`${Math.round((performance.now() - startedAt) / 1000)} s: ${part}`);
  const wanted = (part) => {
    if (!only || only === part) say(part);
    return !only || only === part;
  };
  // Even the small workspace fills a page of each list, so that both sides send the same rows.
  const sites = [await openSite({ pullRequests: 300, requirements: 60, developers: 1 })];
  try {
    const developers = Math.ceil(large / 500);
    sites.push(
      await openSite({ pullRequests: large, requirements: Math.ceil(large / 10), developers }),
    );
    for (const { model, forge } of sites) {
      model.set({ answer: review.answer });
      witness.issueRunTokens(forge);
    }

    if (wanted("reads")) await timeReads(sites, 3 * rounds);
    await Promise.all(sites.map(ledger.clearBoard));
    // The first run of the command builds it.
    await assay(["--version"]);

    const faults = [];
    for (const [part, some] of Object.entries(stories))
      if (wanted(part))
        faults.push(...(await play(sites, some, part === "writes" ? rounds + 2 : rounds)));
    if (!only) faults.push(...(await leftOut(sites)));
    if (faults.length > 0) throw new Error(`The benchmark is not whole:\n${faults.join("\n")}`);

    say("statements");
    const judged = await judgeStatements(sites);
    say("done");
    return { sizes: sites.map(({ size }) => size), compared: compare(sites), ...judged };
  } finally {
    await Promise.all(sites.map((site) => site.stop()));
  }
}

function targetsOf({ compared, scans, growing }) {
  const [worst] = compared.filter(({ name }) => !walking.test(name));
  const bareNode = compared.find(({ name }) => name === "node -e 0");
  const [slowest] = compared
    .filter(({ name }) => name.startsWith("assay "))
    .sort((a, b) => b.smallMs - a.smallMs);
  const added = bareNode && Math.round(slowest.smallMs - bareNode.smallMs);
  return [
    atMost(`large over small, at worst (${worst.name})`, worst.ratio, 2),
    ...(bareNode
      ? [atMost(`ms added to Node's start, at worst (${slowest.name})`, added, 150)]
      : []),
    atMost("statements that read a whole table", scans.length, 0),
    atMost("queries whose rows read grow with the workspace", growing.length, 0),
  ];
}

export async function run(args) {
  const { values } = parseArgs({ args, options });
  const result = { targets: [] };

  if (values.only !== "soak") {
    const [large, rounds] = [Number(values.large), Number(values.rounds)];
    Object.assign(result, await timeEverything({ only: values.only, large, rounds }));
    result.targets.push(...targetsOf(result));
  }
  if (Number(values.soak) > 0) {
    result.soak = await soak(Number(values.soak));
    result.targets.push(
      atMost(`heap at the end of ${values.soak} minutes, over early on`, result.soak.growth, 1.1),
    );
  }
  return result;
}
