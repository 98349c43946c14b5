import { setTimeout as sleep } from "node:timers/promises";
import { startFaultyServer } from "../../faults/harness.ts";
import { createWorkspace } from "../../support/api.ts";
import { scratchFolder } from "../../support/cli.ts";
import { startServer } from "../../support/runtime.ts";
import { connectWithoutForge, signedPull, webhookSecret } from "../../support/webhooks.ts";
import { median, postAll, rounded } from "../load.ts";

const items = 1000;
const warmPushes = 4;
const rounds = 5;
const links = 98;

function wave(first, count, push) {
  return Array.from({ length: count }, (_, index) => {
    const { headers, body } = signedPull(first + index, push, { links });
    return { headers, body: Buffer.from(body) };
  });
}

async function timeWaves(url, waves) {
  const [rehearsal, cold, warm] = [
    await postAll(url, waves.rehearsal),
    await postAll(url, waves.cold),
    await postAll(url, waves.warm),
  ];
  const refused = rehearsal.refused + cold.refused + warm.refused;
  if (refused > 0) throw new Error(`${refused} webhooks were not accepted`);
  return { cold: cold.perSecond, warm: warm.perSecond };
}

async function timeBare(waves) {
  const variables = { WEBHOOK_SECRET: webhookSecret };
  const entry = "test/bench/intake/bare.ts";
  const server = await startServer({ entry, variables, dataFolder: scratchFolder() });
  return timeWaves(server.url, waves).finally(server.stop);
}

/** Also waits for every event to reach D1, which shows that none was lost and what that costs. */
async function timeAssay(waves, verify) {
  const server = await startServer({ dataFolder: scratchFolder() });
  try {
    const rates = await timeWaves(await connectWithoutForge(await createWorkspace(server)), waves);
    if (!verify) return rates;

    const sent = Object.values(waves).flat().length;
    const db = await server.miniflare.getD1Database("RECORDS");
    const startedAt = performance.now();
    while ((await db.prepare("select total(sequence) as n from items").first("n")) < sent) {
      if (performance.now() - startedAt > 100_000) throw new Error("events were lost");
      await sleep(500);
    }
    return { ...rates, secondsUntilAllInD1: (performance.now() - startedAt) / 1000 };
  } finally {
    await server.stop();
  }
}

/** With every D1 call failing, a webhook that needed one could not be accepted. */
async function warmWebhooksNeedingD1() {
  const server = await startFaultyServer();
  try {
    const api = await createWorkspace(server);
    const url = await connectWithoutForge(api);
    await postAll(url, wave(1, 50, 0));
    await server.control("plan", {
      workspaceId: api.id,
      plan: { seed: 1, rates: { d1Before: 1 } },
    });

    const pushes = [1, 2, 3, 4].flatMap((push) => wave(1, 50, push));
    for (const { headers } of pushes) headers["x-faults-of"] = api.id;
    return (await postAll(url, pushes)).refused;
  } finally {
    await server.stop();
  }
}

export async function run() {
  const waves = {
    rehearsal: [0, 1, 2, 3, 4].flatMap((push) => wave(items + 1, 60, push)),
    cold: wave(1, items, 0),
    warm: Array.from({ length: warmPushes }, (_, index) => wave(1, items, index + 1)).flat(),
  };

  const runs = [];
  for (let round = 1; round <= rounds; round++) {
    console.error(`round ${round} of ${rounds}, ${waves.cold[0].body.length} bytes a webhook`);
    runs.push({ bare: await timeBare(waves), assay: await timeAssay(waves, round === rounds) });
  }

  const share = (heat, target) => {
    const value = rounded(median(runs.map(({ bare, assay }) => assay[heat] / bare[heat])));
    return {
      measure: `${heat} rate, as a share of the bare worker's`,
      value,
      target,
      met: value >= target,
    };
  };
  const needingD1 = await warmWebhooksNeedingD1();
  return {
    webhooksPerSecond: runs.map(({ bare, assay }) => ({
      bareCold: Math.round(bare.cold),
      assayCold: Math.round(assay.cold),
      bareWarm: Math.round(bare.warm),
      assayWarm: Math.round(assay.warm),
      secondsUntilAllInD1: assay.secondsUntilAllInD1 && rounded(assay.secondsUntilAllInD1, 1),
    })),
    targets: [
      share("warm", 0.8),
      share("cold", 0.7),
      {
        measure: "warm webhooks that needed D1",
        value: needingD1,
        target: 0,
        met: needingD1 === 0,
      },
    ],
  };
}
