import { modelLimits } from "../../platform/limits.ts";
import { oddsAtProvenLoad } from "./chance.ts";
import { type Average, blend, newAverage } from "./statistics.ts";

/** Where a call stood when it was granted. */
export interface Place {
  sequence: number;
  /** Calls in flight, itself included. */
  position: number;
  /** More than the provider had been seen to take. */
  venturing: boolean;
}

/**
 * The learned limit. It is either rising, on each timely first token, or holding after a cut. A
 * hold ends in a probe, which is a rise that begins with one call.
 */
export interface Limiter {
  limit: number;
  /** Where the present rise began. Null while the limit holds. */
  risingFrom: number | null;
  /** The most calls in flight that the provider has taken since the last cut. */
  proven: number;
  /** The most that it has lately taken, and the count of served calls when it last came near. */
  peak: number;
  peakAt: number;
  served: number;
  /** The count of served calls when a probe last found room, and the calls from the one before. */
  foundAt: number | null;
  foundAfter: number;
  /** Calls that have ventured since the last probe began. Null in a rise that is no probe. */
  ventures: number | null;
  /** The sequence of the newest grant: now, at the last cut, and at the last refusal. */
  granted: number;
  cutAt: number;
  refusedAt: number;
  /** Recent refusals at a proven level. Each call that is taken fades them. */
  surprises: number;
  failedProbes: number;
  /** The next probe comes after this many calls at a full pool, or at this time if that is sooner. */
  untilProbe: number;
  probeAt: number;
  /** When the next call may start, and the next one that ventures. */
  nextAt: number;
  nextVentureAt: number;
  firstTokenMs: Average;
  refusalMs: Average;
  /** From a grant to its request, and from a reply to the pool hearing of it. */
  handOverMs: Average;
  callMs: Average;
}

const startingLimit = 4;

/** A rise may reach this many times what it has proven. A silent queue makes more than four costly. */
const growth = { untested: 4, knownToRefuse: 16 };

export function newLimiter(): Limiter {
  return {
    limit: startingLimit,
    risingFrom: 0,
    proven: 0,
    peak: 0,
    peakAt: 0,
    served: 0,
    foundAt: null,
    foundAfter: 0,
    ventures: null,
    granted: 0,
    cutAt: 0,
    refusedAt: Number.NEGATIVE_INFINITY,
    surprises: 0,
    failedProbes: 0,
    untilProbe: 0,
    probeAt: Infinity,
    nextAt: 0,
    nextVentureAt: 0,
    firstTokenMs: newAverage(),
    refusalMs: newAverage(),
    handOverMs: newAverage(),
    callMs: newAverage(),
  };
}

/** When one more call may start. Those past what is proven are spaced out. */
export function nextStartAt(limiter: Limiter, inFlight: number): number {
  return Math.max(limiter.nextAt, inFlight < limiter.proven ? 0 : limiter.nextVentureAt);
}

/**
 * The time in which a rise may grow by a factor of e. Whatever is sent between the first call too
 * many and news of its refusal is refused too, so this must be long beside a refusal's round trip,
 * and short beside a call. Until those are known, it is guessed from the first token's time.
 */
function riseMs({ firstTokenMs, refusalMs, handOverMs, callMs }: Limiter): number {
  const guess = Math.sqrt(600 * (firstTokenMs.value || 400));
  const wanted = refusalMs.samples > 0 ? 16 * refusalMs.value : guess;
  const affordable = callMs.samples > 0 ? Math.min(wanted, callMs.value / 8) : wanted;
  return Math.max(affordable, 4 * handOverMs.value);
}

export function admit(limiter: Limiter, inFlight: number, now: number): Place {
  const position = inFlight + 1;
  const venturing = position > limiter.proven;
  if (venturing) {
    // The peak is the likeliest ceiling, so a rise that reaches it starts slowly again.
    const { risingFrom, peak } = limiter;
    if (limiter.ventures !== null) limiter.ventures += 1;
    const from = Math.max(risingFrom ?? 0, limiter.cutAt > 0 && position >= peak ? peak - 1 : 0);
    // In a wide pool calls end faster than a slow rise adds them, so a probe counts its own.
    const pace = position < peak ? 3 : Number(limiter.proven > from + 1);
    const regained = pace * Math.min(limiter.ventures ?? 0, position / 2);
    const risen = Math.max(regained, position - from + (from === 0 ? startingLimit - 1 : 0));
    limiter.nextVentureAt = now + riseMs(limiter) / Math.max(1, risen);
  }
  limiter.granted += 1;

  // The first calls after a refusal go one by one, so that a provider still full refuses only one.
  const sinceRefusal = limiter.granted - limiter.refusedAt;
  const roundTripMs = Math.min(limiter.refusalMs.value, limiter.callMs.value / 50);
  limiter.nextAt = sinceRefusal > 8 ? 0 : now + (2 * roundTripMs) / sinceRefusal;
  return { sequence: limiter.granted, position, venturing };
}

export function onTimelyToken(limiter: Limiter, { sequence, position }: Place, ms: number): void {
  blend(limiter.firstTokenMs, ms);
  if (sequence <= limiter.cutAt) return;

  limiter.proven = Math.max(limiter.proven, position);
  if (sequence === limiter.granted) limiter.nextVentureAt = 0;
  const from = limiter.risingFrom;
  if (from === null || position <= from) return;

  const times = limiter.refusalMs.samples > 0 ? growth.knownToRefuse : growth.untested;
  const earned = Math.min(modelLimits.callsInFlight, from + times * (position - from));
  limiter.limit = Math.max(limiter.limit, earned);
}

/** Starts a rise. What a provider that refuses has taken before needs no first token to prove it. */
export function riseFrom(limiter: Limiter, from: number): void {
  const known = limiter.refusalMs.samples > 0 ? limiter.peak : 0;
  limiter.risingFrom = from;
  limiter.limit = Math.min(modelLimits.callsInFlight, Math.max(limiter.limit, from + 1, known));
}

/** `demand` is how much this call counts toward the next probe: nothing, unless others wait. */
export function onServed(limiter: Limiter, callMs: number, demand: number): void {
  blend(limiter.callMs, callMs);
  limiter.served += 1;
  nearProbe(limiter, demand);
}

export function nearProbe(limiter: Limiter, demand: number): void {
  if (limiter.risingFrom !== null || demand === 0) return;

  limiter.untilProbe -= demand;
  if (limiter.untilProbe <= 0) probe(limiter);
}

export function probe(limiter: Limiter): void {
  limiter.ventures = 0;
  riseFrom(limiter, limiter.limit);
}

/** The odds against a limit lying just where this call stood. They are lowest for a probe. */
export function oddsAgainstLimit(
  { risingFrom, proven }: Limiter,
  { position, venturing }: Place,
): number {
  // A probe and the call before it may reach the provider in either order.
  if (!venturing && (risingFrom === null || position < proven)) return oddsAtProvenLoad;

  // One refusal never ends the first rise, when nothing is yet known of stray ones.
  const least = risingFrom === 0 ? 1000 : 250;
  return Math.min(2000, Math.max(least, 30 * (position - (risingFrom ?? position))));
}
