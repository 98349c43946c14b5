/**
 * A limit on calls or tokens a minute that no header tells. To the limiter it looks like capacity
 * that falls, returns and falls again, and chasing that draws a refusal for every five calls. Once
 * it shows, calls are spaced by the rate that the provider took between its refusals.
 */
export interface Rate {
  /** Calls started since the last refusal, and when that was. */
  started: number;
  refusedAt: number | null;
  /** Calls taken between recent refusals, and the time that they span. */
  taken: number;
  spanMs: number;
  /** Since the limit last fell sharply: calls started, where it fell to, and the most proven. */
  sinceFall: number;
  fellTo: number;
  peak: number;
  /** The limit after the last refusal, and how many before it left the same one. */
  lastLimit: number;
  repeats: number;
  spacing: boolean;
  nextStartAt: number;
}

export function newRate(): Rate {
  return {
    started: 0,
    refusedAt: null,
    taken: 0,
    spanMs: 0,
    sinceFall: Number.POSITIVE_INFINITY,
    fellTo: 0,
    peak: 0,
    lastLimit: 0,
    repeats: 0,
    spacing: false,
    nextStartAt: 0,
  };
}

/** Spacing starts a little slow, passes the measured rate after some fifty calls, and speeds up. */
const startingShare = 0.92;
const callsToFullRate = 50;
/** A provider that takes this many times the measured rate has no such limit. */
const disprovedAtShare = 4;
const halfLifeCalls = 30;

export function onStart(rate: Rate, proven: number, now: number): void {
  rate.started += 1;
  rate.sinceFall += 1;
  rate.peak = Math.max(rate.peak, proven);
  if (!rate.spacing) return;

  const progress = rate.started / Math.min(callsToFullRate, rate.taken);
  const share = startingShare + (1 - startingShare) * progress ** 2;
  const gapMs = rate.spanMs / rate.taken / share;
  rate.nextStartAt = Math.max(rate.nextStartAt, now - 2 * gapMs) + gapMs;
  if (share > disprovedAtShare) Object.assign(rate, newRate());
}

/** `idle` says that nothing else was in flight, which no limit on concurrency would refuse. */
export function onRefusal(rate: Rate, limit: number, idle: boolean, now: number): void {
  // Refusals that keep coming at one level of concurrency are a limit on that after all. Spacing
  // by them would measure itself, and slow down each time.
  rate.repeats = !idle && limit === rate.lastLimit ? rate.repeats + 1 : 0;
  rate.lastLimit = limit;
  if (rate.spacing && rate.repeats >= 2) Object.assign(rate, newRate());

  const taken = rate.started - 1;
  const spanMs = now - (rate.refusedAt ?? now);
  // A pool that stood idle for long has measured its own demand, not the provider.
  const stale = rate.spacing && spanMs > (8 * Math.max(4, taken) * rate.spanMs) / rate.taken;
  if (rate.refusedAt !== null && !stale) {
    const kept = rate.taken > halfLifeCalls ? 0.5 ** (Math.max(0, taken) / halfLifeCalls) : 1;
    rate.taken = Math.max(1, rate.taken * kept + taken);
    rate.spanMs = rate.spanMs * kept + spanMs;
  }
  rate.started = 0;
  rate.refusedAt = now;

  if (idle || limit < 0.8 * rate.peak) {
    const soonAgain = rate.sinceFall < 80 + 2 * rate.peak;
    const returned = idle || rate.peak > 1.25 * rate.fellTo;
    if (!soonAgain && !rate.spacing) Object.assign(rate, { taken: 0, spanMs: 0 });
    rate.spacing ||= soonAgain && returned && rate.taken >= 4;
    Object.assign(rate, { sinceFall: 0, fellTo: limit, peak: limit });
  }
  if (rate.spacing) rate.nextStartAt = now + Math.min(60_000, (2 * rate.spanMs) / rate.taken);
}
