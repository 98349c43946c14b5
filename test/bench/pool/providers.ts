import { seeded } from "../../faults/random.ts";
import { startModelServer } from "../../servers/model.ts";

/** Time is scaled so that a call of this length takes a provider's `callMs`. Waits scale with it. */
export const realCallMs = 10_000;

/** `callMs` is as short as leaves one workerd thread some room at that provider's rate of calls. */
export const providers = {
  "refuses above 6": { calls: 600, callMs: 500, limit: 6 },
  "refuses above 96": { calls: 960, callMs: 4000, limit: 96 },
  "refuses above 24, Retry-After": { calls: 600, callMs: 1500, limit: 24, retryAfterRealMs: 5000 },
  "40, then 10, then 40": { calls: 600, callMs: 1500, limit: 40, middleThird: 10 },
  "queues silently above 8": { calls: 600, callMs: 650, limit: 8, overflow: "queue" },
  "one slot": { calls: 100, callMs: 500, limit: 1 },
  "tokens a minute": { calls: 600, callMs: 1000, tokensPerMinute: 150_000 },
};

/** Prompts of 1 to 12 KB, whose first token takes 5 to 25% of the mean call. Lengths vary fivefold. */
export function loadOf({ calls, callMs }, firstIndex = 0) {
  const draw = seeded("pool");
  return Array.from({ length: calls }, (_, index) => {
    const size = (draw.upTo(1000) / 1000) ** 2;
    return {
      index: firstIndex + index,
      characters: Math.round(1000 + 11_000 * size),
      firstTokenMs: callMs * (0.05 + 0.2 * size),
      durationMs: callMs * (0.3 + (1.17 * draw.upTo(1000)) / 1000),
    };
  });
}

const text = "Nothing in this change needs to be looked at again. ".repeat(24);

/** A loopback provider that keeps its limit to itself. `ends` fills as calls are served. */
export async function startProvider(provider, load = loadOf(provider)) {
  const { calls, callMs, limit, middleThird, overflow, tokensPerMinute } = provider;
  const scale = callMs / realCallMs;
  const timings = new Map(load.map((call) => [call.index, call]));
  let accepted = 0;

  const limitNow = () => (Math.floor((3 * accepted) / calls) === 1 && middleThird) || limit;
  const server = await startModelServer({
    limit,
    overflow,
    tokensPerMinute,
    minuteMs: 60_000 * scale,
    apiKey: "",
    retryAfterSeconds: provider.retryAfterRealMs && (provider.retryAfterRealMs * scale) / 1000,
    answer(request) {
      accepted += 1;
      server.set({ limit: limitNow() });
      const timing = timings.get(Number.parseInt(request.prompt, 10)) ?? provider.otherCalls;
      return { text, chunks: provider.chunks ?? 4, ...timing };
    },
  });

  const ends = () =>
    server.requests
      .filter(({ status, endedAt, aborted }) => status === 200 && endedAt && !aborted)
      .map(({ endedAt }) => endedAt)
      .sort((a, b) => a - b);
  return { ...server, scale, limitNow, ends };
}

/** How one client did. With no time, it never got 95% of the calls done. */
export function outcomeOf(server, { calls }, startedAt) {
  const ends = server.ends();
  const endedAt = ends[Math.ceil(0.95 * calls) - 1];
  return {
    msTo95: endedAt ? endedAt - startedAt : null,
    done: ends.length,
    refusedPer100: (100 * server.load.refused) / calls,
  };
}
