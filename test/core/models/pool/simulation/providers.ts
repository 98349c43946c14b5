import { createHash } from "node:crypto";

/** Draws that repeat exactly for a seed. */
export function createDice(seed) {
  let [bytes, used] = [Buffer.from(String(seed)), Infinity];
  function uniform() {
    if (used >= bytes.length) {
      [bytes, used] = [createHash("shake128", { outputLength: 4096 }).update(bytes).digest(), 0];
    }
    used += 4;
    return (bytes.readUInt32BE(used - 4) + 0.5) / 2 ** 32;
  }
  return {
    uniform,
    /** Even over orders of magnitude. */
    scale: (low, high) => low * (high / low) ** uniform(),
    /** A factor around one, with this spread in its logarithm. */
    noise: (spread) =>
      Math.exp(spread * Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform())),
  };
}

/** What each family adds to a provider that serves `limit` calls at once and refuses the rest. */
export const families = {
  refuses: () => ({}),
  "refuses, with Retry-After": (dice, { callMs }) => ({
    retryAfterMs: Math.min(callMs, 20_000) * dice.scale(0.1, 1.5),
  }),
  "refuses, reached through a busy host": (dice) => {
    const callMs = dice.scale(1000, 4000);
    return {
      callMs,
      networkMs: 1,
      handOverMs: callMs * dice.scale(0.005, 0.02),
      handOverSpread: dice.scale(0.5, 1.5),
    };
  },
  "capacity falls and returns": (dice, { limit, calls, callMs }) => {
    const low = Math.ceil(limit / dice.scale(2, 5));
    const fallsAt = (0.35 * calls * callMs) / limit;
    const returnsAt = fallsAt + (dice.scale(0.12, 0.33) * calls * callMs) / low;
    return { limitAt: (time) => (time > fallsAt && time < returnsAt ? low : limit) };
  },
  "capacity rises": (dice, { limit, calls, callMs }) => {
    const low = Math.ceil(limit / dice.scale(2, 5));
    const risesAt = (dice.scale(0.2, 0.5) * calls * callMs) / low;
    return { limitAt: (time) => (time < risesAt ? low : limit) };
  },
  "shuts for a while": (dice, { limit, calls, callMs }) => {
    const shutsAt = dice.uniform() < 0.3 ? 0 : (dice.uniform() * 0.5 * calls * callMs) / limit;
    const opensAt = shutsAt + dice.scale(3000, 60_000);
    return {
      limitAt: (time) => (time >= shutsAt && time < opensAt ? 0 : limit),
      opensAt,
      retryAfterMs: dice.uniform() < 0.5 ? null : Math.min(callMs / 2, 5000),
    };
  },
  "queues silently": () => ({ queues: true }),
  "queues silently, and shrinks": (dice, provider) => ({
    ...families["capacity falls and returns"](dice, provider),
    queues: true,
  }),
  "thinks before its first token": (dice) => ({
    firstTokenShare: dice.scale(0.6, 0.9),
    firstTokenSpread: dice.scale(0.4, 0.9),
  }),
  "first tokens slow down": (dice) => ({ slowdown: dice.scale(1.5, 4) }),
  "token bucket": (dice, provider) => ({ ...bucketFor(dice, provider), tells: true }),
  "token window": (dice, provider) => ({ ...bucketFor(dice, provider), tells: true, window: true }),
  "token bucket, untold": (dice, provider) => bucketFor(dice, provider),
  "token bucket, Retry-After only": (dice, provider) => ({
    ...bucketFor(dice, provider),
    saysWhen: true,
  }),
  "overloaded at random": (dice) => ({ overloadShare: dice.scale(0.005, 0.03) }),
  "5% overloaded, at a limit of 100": () => ({ ...sized(100), overloadShare: 0.05 }),
  "10% overloaded, at a limit of 100": () => ({ ...sized(100), overloadShare: 0.1 }),
  "429s at random": (dice) => ({ overloadShare: dice.scale(0.01, 0.1), saysOverloaded: false }),
  "says overloaded when full": () => ({ saysOverloaded: true }),
  "two models, limits of 64 and 4": () => ({
    ...sized(68),
    modelLimits: { main: 64, other: 4 },
    otherShare: 0.2,
  }),
  "two models, one limit": (dice) => ({ otherShare: dice.scale(0.1, 0.5) }),
  "a neighbour takes 0 or 32 of 40, by turns": (dice) =>
    sharedWith(dice, (minutes) => Math.floor(minutes) % 2),
  "a neighbour swings from 0 to 32 of 40": (dice) =>
    sharedWith(dice, (minutes) => Math.sin(Math.PI * minutes) ** 2),
  "first tokens after 20 to 120 s, in bursts of 40": (dice) => ({
    limitAt: () => Infinity,
    callMs: dice.scale(5000, 30_000),
    firstTokenShare: 0,
    drawFirstTokenMs: () => 20_000 + 100_000 * dice.uniform(),
    burst: 40,
    calls: 400,
  }),
  "15 requests in a fixed minute": (dice) => fixedMinute(dice, 15),
  "60 requests in a fixed minute": (dice) => fixedMinute(dice, 60),
};

const sized = (limit) => ({ limit, limitAt: () => limit, calls: 10 * limit });

/** `share` gives how much of its 32 the other client holds, by the minute. */
function sharedWith(dice, share) {
  const phase = 2 * dice.uniform();
  const callMs = dice.scale(4000, 30_000);
  return {
    callMs,
    networkMs: Math.min(dice.scale(5, 100), callMs / 150),
    limit: 40,
    calls: 1500,
    limitAt: (time) => 40 - Math.round(32 * share(phase + time / 60_000)),
    changesEveryMs: 250,
  };
}

function fixedMinute(dice, requests) {
  return {
    limitAt: () => Infinity,
    callMs: dice.scale(2000, 30_000),
    calls: Math.max(300, 10 * requests),
    minuteMs: 60_000,
    tokens: requests,
    countsRequests: true,
    window: true,
    windowAgeMs: 60_000 * dice.uniform(),
  };
}

const usualTokens = 6000;

/** An allowance that sustains about `limit` calls in flight, and is smaller than the whole load. */
function bucketFor(dice, { limit, callMs }) {
  const minuteMs = callMs * Math.max(dice.scale(1, 3), 8 / limit);
  return { limitAt: () => Infinity, minuteMs, tokens: (limit * usualTokens * minuteMs) / callMs };
}

/** A provider with a limit of 1 to 200 and calls of 1 to 120 s, and a load of at least ten waves. */
export function randomProvider(family, seed) {
  const dice = createDice(`${family} ${seed}`);
  const limit = Math.floor(dice.scale(1, 201));
  const callMs = dice.scale(1000, 120_000);
  const basics = {
    limit,
    callMs,
    calls: Math.min(150 * limit, Math.max(600, 10 * limit)),
    firstTokenShare: dice.scale(0.03, 0.5),
    firstTokenSpread: dice.scale(0.03, 0.6),
    estimateShare: dice.scale(0.75, 1.5),
    lengthSpread: dice.scale(0.1, 0.7),
    networkMs: Math.min(dice.scale(5, 100), callMs / 150),
    // From a grant to its request, and from an answer to the pool hearing of it.
    handOverMs: 3,
    handOverSpread: 0.6,
    limitAt: () => limit,
  };
  const provider = { ...basics, ...families[family](dice, basics) };

  const load = Array.from({ length: provider.calls }, (_, index) => {
    const slowdown = index > provider.calls / 3 ? (provider.slowdown ?? 1) : 1;
    const size = dice.noise(0.6) / 1.2;
    const firstTokenMs = provider.callMs * provider.firstTokenShare * (0.4 + 0.6 * size);
    const inputTokens = Math.ceil((usualTokens - 1000) * Math.min(4, size));
    return {
      // The pool only estimates what the provider will count.
      inputTokens: Math.ceil(inputTokens * provider.estimateShare),
      meteredTokens: provider.countsRequests ? 1 : inputTokens + 1000,
      outputTokens: 1000,
      firstTokenMs:
        provider.drawFirstTokenMs?.() ??
        firstTokenMs * slowdown * dice.noise(provider.firstTokenSpread),
      streamMs:
        provider.callMs * (1 - provider.firstTokenShare) * dice.noise(provider.lengthSpread),
      model: dice.uniform() < (provider.otherShare ?? 0) ? "other" : "main",
    };
  });
  return { ...provider, family, seed, load };
}

/** The provider at work. `serve` answers through `onRefusal`, or `onFirstToken` and `onEnd`. */
export function startProvider(provider, clock) {
  const { limitAt, tokens = Infinity, minuteMs = 1, networkMs } = provider;
  const startedAt = clock.now;
  const queue = [];
  const bucket = { spent: 0, at: clock.now };
  const busyWith = { main: 0, other: 0 };
  const running = { busy: 0, serve, room, roomFor, waitFor };
  const dice = createDice(`overloads ${provider.seed}`);
  const reply = (action) => clock.after(networkMs, action);

  function room() {
    return limitAt(clock.now - startedAt);
  }

  function roomFor(model) {
    return provider.modelLimits?.[model] ?? Infinity;
  }

  function fullAt() {
    const openedAt = startedAt - (provider.windowAgeMs ?? 0);
    const windowEnd = openedAt + minuteMs * (Math.floor((bucket.at - openedAt) / minuteMs) + 1);
    return provider.window ? windowEnd : bucket.at + (bucket.spent * minuteMs) / tokens;
  }

  /** How long until the allowance covers this many tokens. */
  function waitFor(cost) {
    const refilled = provider.window ? 0 : ((clock.now - bucket.at) * tokens) / minuteMs;
    bucket.spent = tokens === Infinity || clock.now >= fullAt() ? 0 : bucket.spent - refilled;
    bucket.at = clock.now;
    const lacking = bucket.spent + cost - tokens;
    if (lacking <= 0) return 0;
    return 1 + (provider.window ? fullAt() - clock.now : (lacking * minuteMs) / tokens);
  }

  function allowances() {
    const times = { readAt: clock.now + networkMs, fullAt: fullAt() + networkMs };
    const told = { kind: "tokens", limit: tokens, remaining: tokens - bucket.spent, ...times };
    return provider.tells ? [told] : [];
  }

  function begin() {
    while (queue.length > 0 && running.busy < room()) {
      const { call, told, onFirstToken, onEnd } = queue.shift();
      running.busy += 1;
      busyWith[call.model] += 1;
      clock.after(call.firstTokenMs, () => reply(() => onFirstToken(told)));
      clock.after(call.firstTokenMs + call.streamMs, () => {
        running.busy -= 1;
        busyWith[call.model] -= 1;
        begin();
        reply(onEnd);
      });
    }
  }

  function serve(call, { onRefusal, ...listeners }) {
    const cost = call.meteredTokens;
    const waitMs = waitFor(cost);
    const full = running.busy >= room() || busyWith[call.model] >= roomFor(call.model);
    const stray = dice.uniform() < (provider.overloadShare ?? 0);
    if (stray || (full && !provider.queues) || waitMs > 0) {
      const retryAfterMs =
        waitMs > 0 && (provider.tells || provider.saysWhen)
          ? waitMs
          : (provider.retryAfterMs ?? null);
      const overloaded = provider.saysOverloaded ?? stray;
      const refusal = { overloaded, retryAfterMs, allowances: allowances() };
      return reply(() => onRefusal(refusal, stray));
    }
    bucket.spent += cost;
    queue.push({ call, told: allowances(), ...listeners });
    begin();
  }

  return running;
}
