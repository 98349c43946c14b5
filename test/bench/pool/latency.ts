import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { connectWithoutForge, signedPull } from "../../support/webhooks.ts";
import { percentile, postAll, rounded } from "../load.ts";
import { startAssay, until, workspaceOn } from "./assay.ts";
import { loadOf, startProvider } from "./providers.ts";

async function timeEach(count, pauseMs, measure) {
  const times = [];
  for (let index = 0; index < count; index++) {
    times.push(await measure(index));
    await sleep(pauseMs);
  }
  return times;
}

/** Reads the stream to its end, and says how long after `startedAt` it first matched. */
async function msUntil(pattern, response, startedAt) {
  let ms = null;
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    if (pattern.test(text)) ms ??= performance.now() - startedAt;
  }
  if (ms === null) throw new Error("no first token came");
  return ms;
}

/** At limit 24: first tokens of bare interactive calls and of turns, and a small workspace's wait. */
async function measureSharing(server) {
  const callMs = 2000;
  const quick = { firstTokenMs: callMs / 10, durationMs: 20 };
  const load = loadOf({ calls: 1000, callMs });
  const provider = await startProvider({ callMs, limit: 24, otherCalls: quick }, load);
  const [busy, small] = [await workspaceOn(server, provider), await workspaceOn(server, provider)];
  const batchWaiting = async () => (await busy.get("/pools/test-model")).waiting.batch;

  let sent = 0;
  async function bareCall() {
    const startedAt = performance.now();
    const response = await busy.send([{ index: 10_000 + sent++, characters: 1000 }], "interactive");
    return msUntil(/./, response, startedAt);
  }
  async function turn() {
    const turns = `/conversations/${(await busy.post("/conversations", {})).id}/turns`;
    const startedAt = performance.now();
    const { id } = await busy.post(turns, { question: "What should I work on?" });
    const headers = { authorization: `Bearer ${busy.token}` };
    const stream = await fetch(`${busy.base}${turns}/${id}/stream`, { headers });
    return msUntil(/^event: text/m, stream, startedAt);
  }
  const firstTokens = async (count) => {
    const [calls, turns] = await Promise.all([
      timeEach(count, 30, bareCall),
      timeEach(count, 0, turn),
    ]);
    return { call: percentile(calls, 0.95), turn: percentile(turns, 0.95) };
  };

  await firstTokens(4);
  const idle = await firstTokens(40);
  await busy.send(load.slice(0, 800));
  await until(
    async () => provider.ends().length >= 88 + 40 && (await batchWaiting()) >= 500,
    60_000,
  );
  const loaded = await firstTokens(40);

  const waiting = await batchWaiting();
  const few = load.slice(800, 805);
  const startedAt = performance.now();
  await small.send(few);
  await until(async () => (await small.answered()) === few.length, 120_000);
  const behindMs = performance.now() - startedAt;
  await provider.stop();
  return { idle, loaded, waiting, callLengths: behindMs / callMs };
}

/** Signed 25 KB webhooks, one at a time, while 96 answers stream at 25 chunks a second each. */
async function measureWebhooks(server) {
  const thread = new Worker(new URL("stream-thread.ts", import.meta.url));
  const [setting] = await once(thread, "message");
  async function streaming() {
    thread.postMessage("?");
    return (await once(thread, "message"))[0];
  }
  const api = await workspaceOn(server, { setting: () => setting });
  const url = await connectWithoutForge(api);

  let sent = 0;
  async function webhook() {
    const signed = signedPull(1 + (sent % 20), Math.floor(sent++ / 20), { links: 98 });
    const { seconds, refused } = await postAll(url, [signed], { connections: 1 });
    if (refused > 0) throw new Error("a webhook was not accepted");
    return 1000 * seconds;
  }
  const p99 = async (count) => percentile(await timeEach(count, 10, webhook), 0.99);

  await p99(200);
  const idle = await p99(2000);
  await api.send(loadOf({ calls: 96, callMs: 0 }));
  await until(async () => (await streaming()) === 96, 30_000);
  await sleep(500);
  const loaded = await p99(2000);
  const left = await streaming();
  await thread.terminate();
  if (left < 96) throw new Error("the streams ended before the webhooks did");
  return { idle, loaded };
}

async function onNewServer(measure) {
  console.error(measure.name);
  const server = await startAssay();
  return measure(server).finally(server.stop);
}

export async function measureLatency() {
  const sharing = await onNewServer(measureSharing);
  const webhooks = await onNewServer(measureWebhooks);
  const row = (measure, idle, loaded) => ({
    measure,
    idleMs: rounded(idle, 1),
    loadedMs: rounded(loaded, 1),
    ratio: rounded(loaded / idle),
  });
  return {
    call: row("interactive call's first token, p95", sharing.idle.call, sharing.loaded.call),
    turn: row("conversation turn's first token, p95", sharing.idle.turn, sharing.loaded.turn),
    webhook: row("webhook, p99", webhooks.idle, webhooks.loaded),
    behind: { waiting: sharing.waiting, callLengths: rounded(sharing.callLengths) },
  };
}
