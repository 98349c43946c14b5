import type { Readings } from "./allowance.ts";
import { type Baseline, type LateToken, newBaseline } from "./first-tokens.ts";
import type { HistoryPoint } from "./history.ts";
import { type Limiter, newLimiter, type Place } from "./limiter.ts";
import type { Ticket } from "./permit.ts";
import { newRate, type Rate } from "./rate.ts";
import type { Stop } from "./stop.ts";

export interface Permit extends Ticket, Place {
  grantedAt: number;
  expiresAt: number;
  /** The pool's count of ended calls when this was granted. */
  endedBefore: number;
  /** When the provider began work on it, as far as its first token shows. */
  begunAt: number | null;
}

/** Models share a pool's calls in flight. Speed, allowances and failures are each one's own. */
export interface ModelState {
  baseline: Baseline;
  readings: Readings;
  /** Since it last served a call. */
  failures: number;
  stop: Stop | null;
}

/** All that a pool stores. The line of waiting calls is left out: their callers ask again. */
export interface PoolState {
  limiter: Limiter;
  rate: Rate;
  permits: Map<string, Permit>;
  models: Map<string, ModelState>;
  /** The present run of late first tokens. */
  late: LateToken[];
  /** Calls up to this sequence were granted just after a queue was drained, so none met one. */
  unqueuedUntil: number;
  ended: number;
  /** Refusals with nothing else in flight, since a call was last served. */
  idleRefusals: number;
  cooldownUntil: number;
  reserveUntil: number;
  history: HistoryPoint[];
}

export function newPoolState(): PoolState {
  return {
    limiter: newLimiter(),
    rate: newRate(),
    permits: new Map(),
    models: new Map(),
    late: [],
    unqueuedUntil: 0,
    ended: 0,
    idleRefusals: 0,
    cooldownUntil: 0,
    reserveUntil: 0,
    history: [],
  };
}

const modelsRemembered = 200;

export function modelIn({ models }: PoolState, name: string): ModelState {
  const known = models.get(name);
  if (known) return known;

  const model = { baseline: newBaseline(), readings: {}, failures: 0, stop: null };
  const [oldest] = models.keys();
  if (oldest !== undefined && models.size >= modelsRemembered) models.delete(oldest);
  models.set(name, model);
  return model;
}

export function countPermits({ permits }: PoolState, matches: (permit: Permit) => boolean): number {
  let count = 0;
  for (const permit of permits.values()) if (matches(permit)) count += 1;
  return count;
}
