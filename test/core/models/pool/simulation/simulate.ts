import { Pool } from "../../../../../core/models/pool/pool.ts";
import { createClock } from "./clock.ts";
import { createDice, startProvider } from "./providers.ts";

const timeTo95 = (ends) => ends[Math.ceil(0.95 * ends.length) - 1];

/** Hands out a provider's load, each burst when the last is done, and notes when calls end. */
function startLoad({ load, burst = load.length }, clock, onCall) {
  const startedAt = clock.now;
  const progress = { done: 0, ends: { main: [], other: [] }, release, onEnd };

  function release() {
    const last = Math.min(load.length, progress.done + burst);
    for (let index = progress.done; index < last; index++) onCall(index);
  }

  function onEnd({ model }) {
    progress.ends[model].push(clock.now - startedAt);
    progress.done += 1;
    if (progress.done % burst === 0) release();
  }
  return progress;
}

/** A client that knows the provider's room and allowance at every moment, and is never refused. */
function runOracle(provider) {
  const clock = createClock();
  const running = startProvider({ ...provider, overloadShare: 0 }, clock);
  const waiting = { main: [], other: [] };
  const inFlight = { main: 0, other: 0 };
  const progress = startLoad(provider, clock, (index) =>
    waiting[provider.load[index].model].push(index),
  );
  let waking = false;

  function next() {
    if (inFlight.main + inFlight.other >= running.room()) return undefined;
    const heads = Object.keys(waiting)
      .filter((model) => inFlight[model] < running.roomFor(model))
      .map((model) => waiting[model][0] ?? Infinity);
    return provider.load[Math.min(...heads)];
  }

  function fill() {
    for (let call = next(); call; call = next()) {
      const waitMs = running.waitFor(call.meteredTokens);
      if (waitMs > 0 && !waking) {
        waking = true;
        clock.after(waitMs, () => {
          waking = false;
          fill();
        });
      }
      if (waitMs > 0) return;

      waiting[call.model].shift();
      inFlight[call.model] += 1;
      const onEnd = () => {
        inFlight[call.model] -= 1;
        progress.onEnd(call);
        fill();
      };
      const idleMs = provider.queues ? 0 : provider.networkMs;
      running.serve(call, { onFirstToken() {}, onEnd: () => clock.after(idleMs, onEnd) });
    }
  }

  function watch() {
    fill();
    if (provider.changesEveryMs) clock.after(provider.changesEveryMs, watch);
  }

  progress.release();
  watch();
  clock.after(1 + (provider.opensAt ?? 0), fill);
  clock.runUntil(() => progress.done === provider.load.length);
  return progress.ends;
}

/** Models with limits of their own are timed apart, and the slower counts. */
function speedOf(provider, ends) {
  const oracle = runOracle(provider);
  const apart = ({ main, other }) =>
    provider.modelLimits ? [main, other] : [[...main, ...other].sort((a, b) => a - b)];
  const [best, own] = [oracle, ends].map((each) => apart(each).map(timeTo95));
  return Math.min(...own.map((ms, index) => best[index] / ms));
}

/** Sends a provider's whole load through a new pool, and compares it with the oracle. */
export function simulate(provider, onStep = () => {}) {
  const clock = createClock();
  const startedAt = clock.now;
  const running = startProvider(provider, clock);
  const pool = new Pool();
  const { handOverMs } = provider;
  const dice = createDice(provider.seed);
  const { load } = provider;
  const limits = [];
  let refused = 0;
  let wakingAt = null;

  const ticketOf = (index) => {
    const { inputTokens, outputTokens, model } = load[index];
    return {
      id: String(index),
      since: index,
      workspaceId: "w",
      model,
      band: "batch",
      maximum: null,
      inputTokens,
      outputTokens,
    };
  };
  const tell = (message) =>
    clock.after(handOverMs, () => {
      message();
      decide();
    });

  function send(id, call) {
    const sentAt = clock.now - provider.networkMs;
    running.serve(call, {
      onFirstToken(allowances) {
        const afterMs = clock.now - sentAt;
        tell(() => pool.firstToken(id, { afterMs, allowances }, clock.now));
      },
      onEnd() {
        progress.onEnd(call);
        limits.push(pool.limit);
        tell(() => pool.end(id, { status: "served" }, clock.now));
      },
      onRefusal(refusal, stray) {
        refused += Number(!stray);
        tell(() => {
          pool.end(id, { status: "refused", detail: "", ...refusal }, clock.now);
          pool.ask(ticketOf(Number(id)), clock.now);
        });
      },
    });
  }

  function decide() {
    const { decisions, wakeAt } = pool.decide(clock.now);
    for (const [id, { status, until }] of decisions) {
      const again = () => tell(() => pool.ask(ticketOf(Number(id)), clock.now));
      if (status === "stopped") {
        clock.after(until - clock.now, again);
        continue;
      }
      // No holder dies here, so every lease is renewed in time.
      pool.state.permits.get(id).expiresAt = Infinity;
      const onItsWayMs = handOverMs * dice.noise(provider.handOverSpread) + provider.networkMs;
      clock.after(onItsWayMs, () => send(id, load[id]));
    }
    onStep({ atMs: clock.now - startedAt, pool, running, refused });
    if (wakeAt === null || wakeAt === wakingAt) return;

    wakingAt = wakeAt;
    clock.after(Math.ceil(wakeAt - clock.now), () => wakingAt === wakeAt && decide());
  }

  const progress = startLoad(provider, clock, (index) => pool.ask(ticketOf(index), clock.now));
  progress.release();
  decide();
  clock.runUntil(() => progress.done === load.length);

  const settled = limits.slice(limits.length / 3, (5 * limits.length) / 6).sort((a, b) => a - b);
  return {
    finished: progress.done,
    speed: speedOf(provider, progress.ends),
    refusedPer100: (100 * refused) / load.length,
    usualLimit: settled[settled.length >> 1],
  };
}
