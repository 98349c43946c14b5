import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import OpenAI from "openai";
import pLimit from "p-limit";
import { countTokens } from "../../servers/model/meter.ts";
import { maxOutputTokens, promptOf } from "./worker/prompt.ts";

const bodyOf = (call) => ({
  model: "test-1",
  messages: [{ role: "user", content: promptOf(call) }],
  max_tokens: maxOutputTokens,
  stream: true,
});

function post(url, call) {
  return new Promise((resolve) => {
    request(`${url}/chat/completions`, { method: "POST" }, (response) =>
      response.resume().on("close", () => {
        const retryAfterMs = 1000 * Number(response.headers["retry-after"] ?? 0);
        resolve({ served: response.statusCode === 200, retryAfterMs });
      }),
    )
      .on("error", () => resolve({ served: false, retryAfterMs: 0 }))
      .end(JSON.stringify(bodyOf(call)));
  });
}

/** Keeps `rule.limit()` calls in flight, and puts a refused one back at the front, without end. */
async function follow(rule, { url }, load, signal) {
  const waiting = [...load];
  let inFlight = 0;
  let pausedUntil = 0;
  let changed = Promise.withResolvers();

  async function send(call) {
    inFlight += 1;
    const { served, retryAfterMs } = await post(url, call);
    inFlight -= 1;
    if (served) rule.onServed?.();
    else {
      waiting.unshift(call);
      const pauseMs = Math.max(retryAfterMs, rule.onRefusal?.(call) ?? 0);
      pausedUntil = Math.max(pausedUntil, performance.now() + pauseMs);
    }
    changed.resolve();
  }

  while (!signal.aborted && waiting.length + inFlight > 0) {
    changed = Promise.withResolvers();
    if (waiting.length === 0 || inFlight >= rule.limit()) {
      await changed.promise;
      continue;
    }
    const waitMs = Math.max(pausedUntil - performance.now(), 0) || rule.spend?.(waiting[0]);
    if (waitMs > 0) await sleep(waitMs);
    else void send(waiting.shift());
  }
  return { gaveUp: 0 };
}

function oracleRule({ limitNow, scale }, { tokensPerMinute }) {
  if (!tokensPerMinute) return { limit: limitNow };

  const refillPerMs = tokensPerMinute / (60_000 * scale);
  const costOf = (call) => countTokens(`\n${promptOf(call)}`) + maxOutputTokens;
  let [tokens, countedAt] = [tokensPerMinute, performance.now()];
  return {
    limit: () => Infinity,
    onRefusal(call) {
      // Its count has run ahead of the provider's, which it now knows to be nearly empty.
      tokens = costOf(call) / 2;
    },
    spend(call) {
      const cost = costOf(call);
      tokens = Math.min(tokensPerMinute, tokens + (performance.now() - countedAt) * refillPerMs);
      countedAt = performance.now();
      if (tokens < cost) return (cost - tokens) / refillPerMs;
      tokens -= cost;
      return 0;
    },
  };
}

/** Start at 5, halve on each 429, and grow back, never above the start. */
function promptfooRule({ scale }) {
  let [limit, run] = [5, 0];
  return {
    limit: () => limit,
    onServed() {
      run = (run + 1) % 5;
      if (run === 0) limit = Math.min(5, Math.ceil(1.5 * limit));
    },
    onRefusal() {
      [limit, run] = [Math.max(1, Math.floor(limit / 2)), 0];
      return 1000 * scale;
    },
  };
}

/** Start at 4, +1 a served call; on a refusal ×0.7 and a 5 s pause, then +1 a limit's worth. */
function hephaestusRule({ scale }) {
  let [limit, refused] = [4, false];
  return {
    limit: () => Math.max(1, Math.floor(limit) - Math.ceil(Math.floor(limit) / 4)),
    onServed() {
      limit += refused ? 1 / limit : 1;
    },
    onRefusal() {
      [limit, refused] = [Math.max(1, 0.7 * limit), true];
      return 5000 * scale;
    },
  };
}

/** The SDK's own retries, whose waits are not scaled. That only gives them more time to succeed. */
async function withSdk(concurrency, { url }, load, signal) {
  const client = new OpenAI({ baseURL: url, apiKey: "unused" });
  const limit = pLimit(concurrency);
  let gaveUp = 0;
  await limit.map(load, async (call) => {
    if (signal.aborted) return;
    try {
      for await (const _chunk of await client.chat.completions.create(bodyOf(call)));
    } catch {
      gaveUp += Number(!signal.aborted);
    }
  });
  return { gaveUp };
}

/** Each takes `(server, load, signal, provider)`, and ends when its calls do or it is stopped. */
export const peers = {
  oracle: (server, load, signal, provider) =>
    follow(oracleRule(server, provider), server, load, signal),
  "openai SDK": (...given) => withSdk(Infinity, ...given),
  "openai SDK, p-limit 8": (...given) => withSdk(8, ...given),
  "promptfoo's rule (a model)": (server, ...given) =>
    follow(promptfooRule(server), server, ...given),
  "Hephaestus's rule (a model)": (server, ...given) =>
    follow(hephaestusRule(server), server, ...given),
};
