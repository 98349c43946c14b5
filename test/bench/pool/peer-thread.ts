import { parentPort, workerData } from "node:worker_threads";
import { peers } from "./peers.ts";
import { loadOf, outcomeOf, providers, startProvider } from "./providers.ts";

/** A peer that is still going after this many times the oracle's time is stopped. */
const patience = 2.5;

const provider = providers[workerData];
const load = loadOf(provider);
const stopping = new AbortController();

async function race([name, peer]) {
  const server = await startProvider(provider, load);
  const startedAt = Date.now();
  const { gaveUp } = await peer(server, load, stopping.signal, provider);
  const outcome = { ...outcomeOf(server, provider, startedAt), gaveUp };
  if (name === "oracle") {
    setTimeout(() => stopping.abort(), startedAt + patience * outcome.msTo95 - Date.now());
  }

  // It is given the time at which it was stopped, which is better than it would have done.
  const stopped = outcome.msTo95 === null && gaveUp <= 0.05 * provider.calls;
  await server.stop();
  return [name, stopped ? { ...outcome, stopped, msTo95: Date.now() - startedAt } : outcome];
}

parentPort.postMessage("ready");
parentPort.postMessage(Object.fromEntries(await Promise.all(Object.entries(peers).map(race))));
process.exit();
