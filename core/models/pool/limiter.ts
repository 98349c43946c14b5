import { modelLimits } from "../../platform/limits.ts";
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
  /** What it took before its capacity fell, while that is still worth looking for. */
  formerLimit: number;
  /** The level that has lately been proven, and the calls served there. */
  steady: { level: number; calls: number };
  /** The sequence of the newest grant: now, at the last cut, and at the last refusal. */
  granted: number;
  cutAt: number;
  refusedAt: number;
  /** Recent refusals at a proven level. Each call that is taken fades them. */
  surprises: number;
  failedProbes: number;
  /** Calls to serve at a full pool before the next probe. */
  untilProbe: number;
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

/** Calls served between probes. A failed probe is one refusal, so fifty keeps them near 2 in 100. */
const callsBetweenProbes = { usual: 50, wide: 100, recovering: 28 };
const probesForFormerLimit = 14;
/** Probes that bring a `Retry-After` are spaced so that their pauses cost this share of the time. */
const pauseShare = 1 / 60;

export function newLimiter(): Limiter {
  return {
    limit: startingLimit,
    risingFrom: 0,
    proven: 0,
    formerLimit: 0,
    steady: { level: 0, calls: 0 },
    granted: 0,
    cutAt: 0,
    refusedAt: Number.NEGATIVE_INFINITY,
    surprises: 0,
    failedProbes: 0,
    untilProbe: 0,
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
    // The former limit is the likeliest ceiling, so a rise that reaches it starts slowly again.
    const { risingFrom, formerLimit } = limiter;
    const from = Math.max(risingFrom ?? 0, position >= formerLimit ? formerLimit - 1 : 0);
    const risen = position - from + (from === 0 ? startingLimit - 1 : 0);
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

/** Calls get through by luck, as others end. A level is believed once it has lasted over a wave. */
function noteLevel(limiter: Limiter): void {
  const { proven, steady } = limiter;
  const same = Math.abs(proven - steady.level) <= 0.1 * steady.level + 1;
  const level = same ? Math.min(proven, steady.level) : proven;
  const calls = same ? steady.calls + 1 : 0;
  limiter.steady = { level, calls };
  if (calls > level + 12) limiter.formerLimit = Math.max(limiter.formerLimit, level);
}

/** `demand` is how much this call counts toward the next probe: nothing, unless others wait. */
export function onServed(limiter: Limiter, callMs: number, demand: number): void {
  blend(limiter.callMs, callMs);
  noteLevel(limiter);
  if (limiter.risingFrom !== null || demand === 0) return;

  limiter.untilProbe -= demand;
  if (limiter.untilProbe > 0) return;
  limiter.risingFrom = limiter.limit;
  limiter.limit = Math.min(modelLimits.callsInFlight, limiter.limit + 1);
}

export function probeSoon(limiter: Limiter): void {
  limiter.untilProbe = Math.min(limiter.untilProbe, callsBetweenProbes.recovering);
}

const isRecovering = ({ limit, formerLimit }: Limiter): boolean => limit < 0.75 * formerLimit;

/** The calls that a pause leaves unserved. A short one idles only those that end during it. */
function callsLostTo(pauseMs: number, { limit, callMs, firstTokenMs }: Limiter): number {
  const lengths = pauseMs / (callMs.value || 4 * firstTokenMs.value || 10_000);
  return limit * (lengths < 1 ? lengths ** 2 / 2 : lengths - 0.5);
}

/** Falls to the number that the provider was serving, and holds there. */
export function cutTo(limiter: Limiter, served: number, pauseMs = 0): void {
  const from = limiter.risingFrom;
  const limit = Math.max(1, Math.min(limiter.limit, served));
  const failed = from !== null && limit <= 1.1 * from + 1;
  const failedProbes = failed ? limiter.failedProbes + 1 : 0;

  if (failedProbes > probesForFormerLimit) limiter.formerLimit = limit;
  limiter.limit = limit;
  limiter.proven = limit;
  limiter.risingFrom = null;
  limiter.cutAt = limiter.granted;
  limiter.failedProbes = failedProbes;

  const { wide, recovering } = callsBetweenProbes;
  // A wide pool serves the usual count in about a wave, so it waits longer at a ceiling met twice.
  const metAgain = failed || (from !== null && Math.abs(limit / limiter.formerLimit - 1) <= 0.1);
  const usual = Math.max(callsBetweenProbes.usual, metAgain ? Math.min(wide, 2.5 * limit) : 0);
  // A refusal during a hold lengthens it, unless the limit is sliding and may have gone too far.
  const sliding = limiter.surprises > 1.5;
  const owed = from === null && !sliding ? Math.min(2 * usual, Math.max(0, limiter.untilProbe)) : 0;
  const calls = isRecovering(limiter) || sliding ? recovering : usual + owed;
  // A pause is worth risking sooner when the limit is low, since there is more that it might gain.
  const caution = Math.min(1, (limit * (failedProbes + 1)) / Math.max(16, limiter.formerLimit));
  limiter.untilProbe = calls + (caution * callsLostTo(pauseMs, limiter)) / pauseShare;
}

/** One more call of a wave that has had its cut: the provider was serving one fewer than it seemed. */
function onSameWave(limiter: Limiter, { venturing }: Place): void {
  limiter.limit = Math.max(1, limiter.limit - 1);
  limiter.proven = limiter.limit;
  if (venturing && !isRecovering(limiter)) limiter.untilProbe += callsBetweenProbes.usual / 3;
}

export interface Refused {
  /** Calls still in flight. */
  others: number;
  /** From the grant to the news. */
  afterMs: number;
  pauseMs: number;
  overloaded: boolean;
}

export function onRefusal(limiter: Limiter, place: Place, refused: Refused): void {
  const { others, afterMs, pauseMs, overloaded } = refused;
  const rising = limiter.risingFrom !== null;
  const sameWave = place.sequence <= limiter.cutAt;
  const takenSinceRefusal = Math.max(0, place.sequence - limiter.refusedAt - 1);
  blend(limiter.refusalMs, afterMs);
  limiter.refusedAt = limiter.granted;
  if (sameWave && rising) return;

  // No limit on calls in flight refuses the only one. If every call since the last cut has been
  // refused too, the provider was shut rather than full, and the limit must be found afresh.
  if (others === 0 && (place.position === 1 || sameWave)) {
    if (takenSinceRefusal === 0 && !rising) limiter.risingFrom = 0;
    return;
  }

  const atTop = rising && takenSinceRefusal > 0 && place.position >= limiter.proven;
  const expected = place.venturing || atTop;
  limiter.surprises = expected ? 0 : limiter.surprises * 0.92 ** takenSinceRefusal + 1;
  const served = Math.max(others, place.position - 1);

  // Capacity has dropped by an unknown amount. Stepping down would cost a refusal a step, so the
  // limit goes under it, and rises again from the first call that is taken.
  if (limiter.surprises >= 2.8 + Math.min(2, Math.floor(served / 60))) {
    cutTo(limiter, Math.floor(0.55 * served), pauseMs);
    limiter.risingFrom = limiter.limit - 1;
    return;
  }
  if (sameWave) {
    onSameWave(limiter, place);
    return;
  }

  // Providers refuse the odd call whatever the load, above all as overloaded. Holding for one would
  // be costly in the middle of a rise, and if there is more to it, the next refusal will show that.
  const midRise = limiter.risingFrom === 0 || place.position > (limiter.risingFrom ?? 0) + 1;
  const odd = takenSinceRefusal >= 8 && pauseMs === 0 && (!expected || (overloaded && midRise));
  if (!odd) cutTo(limiter, served, pauseMs);
}
