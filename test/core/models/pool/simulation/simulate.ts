import { Pool } from "../../../../../core/models/pool/pool.ts";
import { createClock } from "./clock.ts";
import { createDice, startProvider } from "./providers.ts";

const timeTo95 = (ends) => ends[Math.ceil(0.95 * ends.length) - 1];

/** A client that knows the provider's room and allowance at every moment, and is never refused. */
function runOracle(provider) {
  const clock = createClock();
  const startedAt = clock.now;
  const running = startProvider(provider, clock);
  const ends = [];
  let [sent, inFlight, waking] = [0, 0, false];

  function fill() {
    while (sent < provider.load.length && inFlight < running.room()) {
      const call = { ...provider.load[sent], overloaded: false };
      const waitMs = running.waitFor(call.meteredTokens);
      if (waitMs > 0 && !waking) {
        waking = true;
        clock.after(waitMs, () => {
          waking = false;
          fill();
        });
      }
      if (waitMs > 0) return;

      sent += 1;
      inFlight += 1;
      const onEnd = () => {
        inFlight -= 1;
        ends.push(clock.now - startedAt);
        fill();
      };
      const idleMs = provider.queues ? 0 : provider.networkMs;
      running.serve(call, { onFirstToken() {}, onEnd: () => clock.after(idleMs, onEnd) });
    }
  }

  fill();
  clock.after(1 + (provider.opensAt ?? 0), fill);
  clock.runUntil(() => false);
  return timeTo95(ends);
}

/** Sends a provider's whole load through a new pool, and compares it with the oracle. */
export function simulate(provider, onStep = () => {}) {
  const clock = createClock();
  const startedAt = clock.now;
  const running = startProvider(provider, clock);
  const pool = new Pool();
  const { handOverMs } = provider;
  const dice = createDice(provider.seed);
  const ends = [];
  const limits = [];
  let refused = 0;
  let wakingAt = null;

  const ticketOf = (index) => {
    const { inputTokens, outputTokens } = provider.load[index];
    const caller = { workspaceId: "w", model: "m", band: "batch", maximum: null };
    return { id: String(index), since: index, inputTokens, outputTokens, ...caller };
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
        ends.push(clock.now - startedAt);
        limits.push(pool.state.limiter.limit);
        tell(() => pool.end(id, { status: "served" }, clock.now));
      },
      onRefusal(refusal) {
        refused += Number(!call.overloaded);
        call.overloaded = false;
        tell(() => {
          pool.end(id, { status: "refused", detail: "", ...refusal }, clock.now);
          pool.ask(ticketOf(Number(id)), clock.now);
        });
      },
    });
  }

  const load = structuredClone(provider.load);
  function decide() {
    // No holder dies here, so every lease is renewed in time.
    for (const permit of pool.state.permits.values()) permit.expiresAt = Infinity;
    const { decisions, wakeAt } = pool.decide(clock.now);
    for (const [id, { status, until }] of decisions) {
      const again = () => tell(() => pool.ask(ticketOf(Number(id)), clock.now));
      if (status === "stopped") clock.after(until - clock.now, again);
      else
        clock.after(handOverMs * dice.noise(provider.handOverSpread) + provider.networkMs, () =>
          send(id, load[id]),
        );
    }
    onStep({ atMs: clock.now - startedAt, pool, running, refused });
    if (wakeAt === null || wakeAt === wakingAt) return;

    wakingAt = wakeAt;
    clock.after(Math.ceil(wakeAt - clock.now), () => wakingAt === wakeAt && decide());
  }

  for (const index of load.keys()) pool.ask(ticketOf(index), clock.now);
  decide();
  clock.runUntil(() => ends.length === load.length);

  const settled = limits.slice(limits.length / 3, (5 * limits.length) / 6).sort((a, b) => a - b);
  return {
    finished: ends.length,
    speed: runOracle(provider) / timeTo95(ends),
    refusedPer100: (100 * refused) / load.length,
    usualLimit: settled[settled.length >> 1],
  };
}
