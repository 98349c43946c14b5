import { on } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { rounded } from "../load.ts";
import { startAssay, until, workspaceOn } from "./assay.ts";
import { loadOf, outcomeOf, providers, startProvider } from "./providers.ts";

/** Providers that run at the same time, few enough calls a second together for one workerd thread. */
const heats = [
  ["40, then 10, then 40"],
  ["refuses above 96"],
  ["refuses above 24, Retry-After", "tokens a minute"],
  ["refuses above 6", "queues silently above 8", "one slot"],
];
/** Within a heat, so that one provider's calls do not stand in the queue behind another's. */
const staggerMs = 3000;

async function runAssay(server, provider) {
  const load = loadOf(provider);
  const loopback = await startProvider(provider, load);
  const api = await workspaceOn(server, loopback);

  const startedAt = Date.now();
  await api.send(load);
  await until(() => loopback.ends().length >= provider.calls, 300_000);
  await until(async () => (await api.answered()) >= provider.calls, 10_000);

  const { limit } = await api.get("/pools/test-model");
  const gaveUp = provider.calls - (await api.answered());
  await loopback.stop();
  return { ...outcomeOf(loopback, provider, startedAt), gaveUp, limit };
}

/** The peers run in a thread of their own, each against its own copy of the provider. */
async function startPeers(name) {
  const thread = new Worker(new URL("peer-thread.ts", import.meta.url), { workerData: name });
  const messages = on(thread, "message");
  await messages.next();
  return { outcomes: messages.next().then(({ value: [outcomes] }) => outcomes) };
}

function rowsOf(name, outcomes) {
  return Object.entries(outcomes).map(([client, outcome]) => ({
    provider: name,
    client,
    speed: outcome.msTo95 ? rounded(outcomes.oracle.msTo95 / outcome.msTo95) : 0,
    secondsTo95: outcome.msTo95 && rounded(outcome.msTo95 / 1000, 1),
    refusedPer100: rounded(outcome.refusedPer100, 1),
    gaveUp: outcome.gaveUp,
    note: outcome.stopped
      ? `stopped with ${outcome.done} done: its speed is lower still`
      : outcome.limit && `limit ${outcome.limit} at the end`,
  }));
}

/** One row for each provider and client. Speed is to 95% of calls done, as a share of the oracle's. */
export async function measureThroughput(wanted) {
  const server = await startAssay();
  const races = [];
  try {
    // A deployed worker is not compiled anew for each burst, so the first one is not measured.
    await runAssay(server, { calls: 120, callMs: 100, limit: 8 });

    for (const heat of heats.map((names) => names.filter(wanted))) {
      const run = async (name, place) => {
        await sleep(place * staggerMs);
        const peers = await startPeers(name);
        const assay = await runAssay(server, providers[name]);
        console.error(`${name}: ${assay.msTo95} ms to 95%`);
        races.push(peers.outcomes.then((others) => rowsOf(name, { assay, ...others })));
      };
      await Promise.all(heat.map(run));
    }
  } finally {
    await server.stop();
  }
  return (await Promise.all(races)).flat();
}
