import { modelLimits } from "../limits/models.ts";
import { type Average, blend } from "./average.ts";

/** A call's place in the pool's order. */
export interface Place {
  sequence: number;
  /** Calls in flight when it was granted, itself included. */
  position: number;
}

export interface Limiter {
  limit: number;
  /** While the limit is rising, where it rose from. Null while it holds. */
  risingFrom: number | null;
  /** The most calls in flight that the provider has taken since the last cut. */
  proven: number;
  /** The most that it took before its capacity fell, while that is worth looking for again. */
  formerLimit: number;
  granted: number;
  /** The newest grant at the last cut. Refusals of calls up to it belong to that cut's wave. */
  cutAt: number;
  /** Cuts in a row that were each followed at once by another refusal. */
  cutsInARow: number;
  failedProbes: number;
  /** Calls to serve at a full pool before the next probe. */
  untilProbe: number;
  nextRiseAt: number;
  firstTokenMs: Average;
  callMs: Average;
}

export const tuning = {
  growth: 4,
  paceFloor: 150,
  paceShare: 0.4,
  deepCut: 0.55,
  deepAfter: 3,
  first: 16,
  backoff: 2,
  longest: 80,
  surprise: 4,
  lossShare: 60,
};

export function newLimiter(): Limiter {
  return {
    limit: 4,
    risingFrom: 0,
    proven: 1,
    formerLimit: 0,
    granted: 0,
    cutAt: 0,
    cutsInARow: 0,
    failedProbes: 0,
    untilProbe: 0,
    nextRiseAt: 0,
    firstTokenMs: { value: 400, samples: 0 },
    callMs: { value: 0, samples: 0 },
  };
}

export function startsAt(limiter: Limiter, inFlight: number): number {
  return inFlight < limiter.proven ? 0 : limiter.nextRiseAt;
}

export function admit(limiter: Limiter, inFlight: number, now: number): Place {
  const position = inFlight + 1;
  if (position >= limiter.proven) {
    const paceMs = Math.max(tuning.paceFloor, tuning.paceShare * limiter.firstTokenMs.value);
    const risen = Math.max(1, position - (limiter.risingFrom ?? position));
    if (position > limiter.proven || position === 1) limiter.nextRiseAt = now + paceMs / risen;
  }
  limiter.granted += 1;
  return { sequence: limiter.granted, position };
}

export function onTimelyToken(limiter: Limiter, { sequence, position }: Place, ms: number): void {
  blend(limiter.firstTokenMs, ms);
  if (sequence <= limiter.cutAt) return;

  limiter.proven = Math.max(limiter.proven, position);
  const from = limiter.risingFrom;
  if (from === null || position <= from) return;

  const earned = from + tuning.growth * (position - from);
  limiter.limit = Math.min(modelLimits.callsInFlight, Math.max(limiter.limit, earned));
}

export function onServed(limiter: Limiter, callMs: number, demand: number): void {
  blend(limiter.callMs, callMs);
  if (limiter.risingFrom !== null) return;

  limiter.untilProbe -= demand;
  if (demand === 0 || limiter.untilProbe > 0) return;
  limiter.risingFrom = limiter.limit;
  limiter.limit = Math.min(modelLimits.callsInFlight, limiter.limit + 1);
}

export function cutTo(limiter: Limiter, served: number, pauseMs: number): void {
  const { risingFrom: from, callMs } = limiter;
  const limit = Math.max(1, Math.min(limiter.limit, served));
  const surprise = limit < limiter.proven && limit < (from ?? limiter.limit);
  const failed = from !== null && limit <= from * 1.1;

  limiter.formerLimit = Math.max(limiter.formerLimit, Math.min(limiter.proven, limit));
  limiter.failedProbes = surprise ? 0 : failed ? limiter.failedProbes + 1 : 0;
  if (limiter.failedProbes > 12) limiter.formerLimit = limit;

  const usual = Math.min(
    tuning.longest,
    Math.max(tuning.first, 32 / limit) * tuning.backoff ** limiter.failedProbes,
  );
  const recovering = limit < 0.7 * limiter.formerLimit;
  const calls = surprise
    ? tuning.surprise
    : recovering
      ? Math.min(usual, 12 + 2 * limiter.failedProbes)
      : usual;
  const paused = pauseMs / Math.max(1, callMs.value || 4 * limiter.firstTokenMs.value);
  const lostWaves = paused < 1 ? paused ** 2 / 2 : paused - 0.5;
  limiter.untilProbe = calls + (surprise ? 0 : tuning.lossShare * lostWaves * limit);

  Object.assign(limiter, { limit, proven: limit, risingFrom: null, cutAt: limiter.granted });
}

export function onRefusal(limiter: Limiter, place: Place, others: number, pauseMs: number): void {
  if (place.sequence <= limiter.cutAt) {
    limiter.limit = Math.max(1, limiter.limit - 1);
    limiter.proven = Math.min(limiter.proven, limiter.limit);
    return;
  }

  const atOnce = limiter.cutAt > 0 && place.sequence <= limiter.cutAt + 1;
  limiter.cutsInARow = atOnce ? limiter.cutsInARow + 1 : 1;
  const served = Math.max(others, place.position - 1);
  const deep = limiter.cutsInARow >= tuning.deepAfter;
  cutTo(limiter, deep ? Math.floor(served * tuning.deepCut) : served, pauseMs);
}
