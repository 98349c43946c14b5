import type { Readings } from "./allowance.ts";
import { type Chance, newChance } from "./chance.ts";
import { type Baseline, type LateToken, newBaseline } from "./first-tokens.ts";
import type { HistoryPoint } from "./history.ts";
import { type Limiter, newLimiter, type Place } from "./limiter.ts";
import type { Ticket } from "./permit.ts";
import { newRate, type Rate } from "./rate.ts";
import type { Stop } from "./stop.ts";

/** Its own place is among its model's calls. */
export interface Permit extends Ticket, Place {
  /** Its place among all the key's calls. */
  onKey: Place;
  grantedAt: number;
  expiresAt: number;
  /** The pool's count of ended calls when this was granted. */
  endedBefore: number;
  /** When the provider began work on it, as far as its first token shows. */
  begunAt: number | null;
}

/** Providers set most limits model by model, so each model's are learned apart. */
export interface ModelState {
  limiter: Limiter;
  rate: Rate;
  chance: Chance;
  baseline: Baseline;
  readings: Readings;
  /** The present run of late first tokens. */
  late: LateToken[];
  /** Calls up to this sequence were granted just after a queue was drained, so none met one. */
  drainedUntil: number;
  /** The sequence of the newest call that began at once, and of the newest that began on time. */
  clearUntil: number;
  timelyAt: number;
  /** Failures, and refusals with none of its calls in flight, since it last served a call. */
  failures: number;
  idleRefusals: number;
  cooldownUntil: number;
  stop: Stop | null;
}

/** All that a pool stores. The line of waiting calls is left out: their callers ask again. */
export interface PoolState {
  version: 2;
  /** The limit on all models together. Null until a refusal has shown that there is one. */
  keyLimiter: Limiter | null;
  /** The most calls of all models in flight that the provider has lately taken. */
  keyLoad: number;
  permits: Map<string, Permit>;
  models: Map<string, ModelState>;
  /** The model of the newest grant. */
  lastModel: string | null;
  ended: number;
  reserveUntil: number;
  history: HistoryPoint[];
}

export function newPoolState(): PoolState {
  return {
    version: 2,
    keyLimiter: null,
    keyLoad: 0,
    permits: new Map(),
    models: new Map(),
    lastModel: null,
    ended: 0,
    reserveUntil: 0,
    history: [],
  };
}

function newModelState(): ModelState {
  return {
    limiter: newLimiter(),
    rate: newRate(),
    chance: newChance(),
    baseline: newBaseline(),
    readings: {},
    late: [],
    drainedUntil: 0,
    clearUntil: 0,
    timelyAt: 0,
    failures: 0,
    idleRefusals: 0,
    cooldownUntil: 0,
    stop: null,
  };
}

/** The first stored form, which had one limiter and one cooldown for all models. */
export interface FirstPoolState extends Pick<PoolState, "ended" | "reserveUntil" | "history"> {
  limiter: Pick<Limiter, "limit" | "proven" | "risingFrom" | "untilProbe" | "granted" | "callMs">;
  permits: Map<string, Omit<Permit, "onKey">>;
  models: Map<string, Pick<ModelState, "baseline" | "readings" | "failures" | "stop">>;
  cooldownUntil: number;
}

/** Each model of the first form starts from the limit that they shared. */
export function restore(stored: PoolState | FirstPoolState): PoolState {
  if ("version" in stored) return stored;

  const { ended, reserveUntil, history, cooldownUntil } = stored;
  const { limit, proven, risingFrom, untilProbe, granted, callMs } = stored.limiter;
  const state = { ...newPoolState(), ended, reserveUntil, history };
  for (const [name, kept] of stored.models) {
    const model = { ...newModelState(), ...kept, cooldownUntil };
    Object.assign(model.limiter, { limit, proven, risingFrom, untilProbe, granted });
    Object.assign(model.limiter.callMs, callMs);
    state.models.set(name, model);
    state.lastModel = name;
  }
  for (const [id, permit] of stored.permits) {
    const { sequence, position, venturing } = permit;
    state.permits.set(id, { ...permit, onKey: { sequence, position, venturing } });
  }
  return state;
}

const modelsRemembered = 200;

export function modelIn({ models }: PoolState, name: string): ModelState {
  const known = models.get(name);
  if (known) return known;

  const model = newModelState();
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

export const inFlightTo = (state: PoolState, model: string): number =>
  countPermits(state, (permit) => permit.model === model);
