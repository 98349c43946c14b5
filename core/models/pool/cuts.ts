import { type Limiter, type Place, riseFrom } from "./limiter.ts";
import { blend } from "./statistics.ts";

/** Calls served between probes. A failed probe is one refusal, so fifty keeps them near 2 in 100. */
const callsBetweenProbes = { fewest: 2, belowPeak: 28, usual: 50, most: 100 };
/** The share of the work that may be lost by finding late that room has come back. */
const lateShare = 0.02;
/** However seldom it comes back, no more calls than this are lost that way. */
const mostCallsLate = 84;
/** No hold is longer than this, doubled for each probe that has failed. */
const firstHoldMs = 12_000;
const callsToForgetPeak = 400;
/** Probes that bring a `Retry-After` are spaced so that their pauses cost this share of the time. */
const pauseShare = 1 / 60;

const isBelowPeak = ({ limit, peak }: Limiter): boolean => limit < 0.75 * peak;

/** The calls that a pause leaves unserved. A short one idles only those that end during it. */
function callsLostTo(pauseMs: number, { limit, callMs, firstTokenMs }: Limiter): number {
  const lengths = pauseMs / (callMs.value || 4 * firstTokenMs.value || 10_000);
  return limit * (lengths < 1 ? lengths ** 2 / 2 : lengths - 0.5);
}

/**
 * Calls to serve before the next probe. A ceiling is believed longer each time that it is met, and
 * for less the more room lies above it and the more often such room has come back.
 */
function holdFor(limiter: Limiter, unsure: boolean): number {
  const { limit, peak, served, foundAt, foundAfter, failedProbes } = limiter;
  const { fewest, belowPeak, usual, most } = callsBetweenProbes;
  const believed = unsure ? Math.min(belowPeak, limit) * 2 ** failedProbes : most;
  // A wide pool serves the usual count in about a wave, so it can wait longer.
  const atPeak = Math.max(usual, failedProbes > 0 ? Math.min(most, 2.5 * limit) : 0);
  const longest = isBelowPeak(limiter) ? belowPeak : atPeak;

  const cycle = foundAt === null ? Infinity : Math.max(foundAfter, served - foundAt);
  const affordable = Math.min(mostCallsLate, 2 * lateShare * cycle) / (peak / limit - 1);
  return Math.max(fewest, Math.min(believed, longest, affordable));
}

/** What ended a rise or a hold. */
export interface Cause {
  now: number;
  /** What the provider makes every call wait after a refusal. */
  pauseMs: number;
  /** The provider often refuses by chance. */
  unsure: boolean;
}

/** Falls to the number that the provider was serving, and holds there. */
export function cutTo(limiter: Limiter, serving: number, { now, pauseMs, unsure }: Cause): void {
  const { risingFrom: from, served } = limiter;
  const limit = Math.max(1, Math.min(limiter.limit, serving));
  const failed = from !== null && limit <= 1.1 * from + 1;
  limiter.failedProbes = failed ? Math.min(16, limiter.failedProbes + 1) : 0;
  if (from !== null && !failed && limiter.ventures !== null && from < 0.9 * limiter.peak) {
    limiter.foundAfter = served - (limiter.foundAt ?? 0);
    limiter.foundAt = served;
  }
  if (limit >= limiter.peak || served - limiter.peakAt > callsToForgetPeak) limiter.peak = limit;
  if (limit >= 0.9 * limiter.peak) limiter.peakAt = served;

  limiter.limit = limit;
  limiter.proven = limit;
  limiter.risingFrom = null;
  limiter.ventures = null;
  limiter.cutAt = limiter.granted;

  // A pause is worth risking sooner when the limit is low, since there is more that it might gain.
  const caution = Math.min(1, (limit * (limiter.failedProbes + 1)) / Math.max(16, limiter.peak));
  const calls = holdFor(limiter, unsure);
  limiter.untilProbe = calls + (caution * callsLostTo(pauseMs, limiter)) / pauseShare;

  // Where calls are slow, or end in bunches, a count of them is a poor clock.
  const callsMs = isBelowPeak(limiter) ? (calls * limiter.callMs.value) / limit : 0;
  const holdMs = Math.min(firstHoldMs * 2 ** limiter.failedProbes, callsMs || Infinity);
  limiter.probeAt = now + holdMs + pauseMs / pauseShare;
}

export interface Refused extends Cause {
  /** Calls still in flight. */
  others: number;
  /** From the grant to the news. */
  afterMs: number;
}

export function onRefusal(limiter: Limiter, place: Place, refused: Refused): void {
  const { others, afterMs } = refused;
  const rising = limiter.risingFrom !== null;
  const sameWave = place.sequence <= limiter.cutAt;
  const takenSinceRefusal = Math.max(0, place.sequence - limiter.refusedAt - 1);
  blend(limiter.refusalMs, afterMs);
  limiter.refusedAt = limiter.granted;
  if (sameWave && rising) return;

  // No limit on calls in flight refuses the only one. If every call since the last cut has been
  // refused too, the provider was shut rather than full, and the limit must be found afresh.
  if (others === 0 && (place.position === 1 || sameWave)) {
    if (takenSinceRefusal === 0 && !rising) riseFrom(limiter, 0);
    return;
  }

  const atTop = rising && takenSinceRefusal > 0 && place.position >= limiter.proven;
  const expected = place.venturing || atTop;
  limiter.surprises = expected ? 0 : limiter.surprises * 0.92 ** takenSinceRefusal + 1;
  const served = Math.max(others, place.position - 1);

  // Capacity has dropped by an unknown amount. Stepping down would cost a refusal a step, so the
  // limit goes under it, and rises again from the first call that is taken.
  if (limiter.surprises >= 2.8 + Math.min(2, Math.floor(served / 60))) {
    cutTo(limiter, Math.floor(0.55 * served), refused);
    limiter.risingFrom = limiter.limit - 1;
    return;
  }
  if (!sameWave) {
    cutTo(limiter, served, refused);
    return;
  }

  // One more call of a wave that has had its cut: the provider was serving one fewer than it seemed.
  const setPeak = place.venturing && limiter.peak === limiter.limit;
  limiter.limit = Math.max(1, limiter.limit - 1);
  if (setPeak) limiter.peak = limiter.limit;
  limiter.proven = limiter.limit;
}
