import { minuteMs } from "../../platform/time.ts";

/** A run of refusals with no call taken between them. */
interface Run {
  /** When its first and last refusals came, and the count of calls taken by then. */
  since: number;
  at: number;
  taken: number;
  /** The fewest calls in flight at any of them. */
  load: number;
  /** The calls taken in the minute before it began. */
  inMinute: number;
}

/**
 * A limit on calls or tokens that no header tells. Its refusals come at any load, but keep to a
 * count: the calls taken grow in step with time (a bucket), or stop at one number a minute (a window).
 */
export interface Rate {
  taken: number;
  /** When each call of the last minute started, leaving out those refused. */
  starts: number[];
  runs: Run[];
  /** A bucket's time for each call, and when the next may start. */
  gapMs: number | null;
  nextAt: number;
  /** A window's calls a minute: as first found, and at the last refusal. */
  window: { found: number; calls: number } | null;
}

export function newRate(): Rate {
  return { taken: 0, starts: [], runs: [], gapMs: null, nextAt: 0, window: null };
}

const runsKept = 24;
const mostStartsKept = 2000;
/** Spacing starts a little slow, passes the measured rate within fifty calls, and speeds up. */
const startingShare = 0.92;
const callsToFullRate = 50;
/** A provider that takes this many times the measured rate has no such limit. */
const disprovedAtShare = 4;

const sinceRefusal = ({ taken, runs }: Rate): number => taken - (runs.at(-1)?.taken ?? 0);

/** The calls a minute that may now be tried: the window's count, then one more, then ever more. */
function triedCalls(rate: Rate, calls: number): number {
  const holds = Math.floor(sinceRefusal(rate) / Math.max(callsToFullRate, 2 * calls));
  return calls + Math.ceil(calls / 100) * ((8 ** holds - 1) / 7);
}

export function rateAllowsAt(rate: Rate): number {
  if (!rate.window) return rate.nextAt;

  const oldest = rate.starts.at(-triedCalls(rate, rate.window.calls));
  // The margin is for a call that took longer to reach the provider than the one that follows it.
  return oldest === undefined ? 0 : oldest + 1.005 * minuteMs;
}

export function onStart(rate: Rate, now: number): void {
  const { starts, gapMs, window, runs } = rate;
  rate.taken += 1;
  starts.push(now);
  while (starts.length > mostStartsKept || (starts[0] ?? now) < now - 2 * minuteMs) starts.shift();
  if (window && triedCalls(rate, window.calls) > disprovedAtShare * window.calls)
    rate.window = null;
  if (gapMs === null) return;

  const measured = (runs.at(-1)?.taken ?? 0) - (runs[0]?.taken ?? 0);
  const progress = sinceRefusal(rate) / Math.min(callsToFullRate, 4 + measured / 3);
  const share = startingShare + (1 - startingShare) * progress ** 2;
  rate.nextAt = Math.max(rate.nextAt, now - (2 * gapMs) / share) + gapMs / share;
  if (share > disprovedAtShare) Object.assign(rate, { gapMs: null, runs: [] });
}

/** A refused call used none of the provider's allowance. */
export function takeBack(rate: Rate, startedAt: number): void {
  const { starts } = rate;
  rate.taken -= 1;
  const index = starts.lastIndexOf(startedAt);
  if (index >= 0) starts.splice(index, 1);
}

/** A bucket is empty at every refusal, so the calls taken by each lie on one line through time. */
function bucketGapMs(runs: Run[]): number | null {
  const [first, last] = [runs[0], runs.at(-1)];
  if (!first || !last || runs.length < 4) return null;

  const taken = last.taken - first.taken;
  const gapMs = (last.at - first.at) / taken;
  const straight = runs.every((from, index) =>
    runs.slice(index).every((to) => {
      const calls = to.taken - from.taken;
      return Math.abs(calls - (to.at - from.since) / gapMs) <= 3 + 1.2 * Math.sqrt(calls);
    }),
  );
  return straight && gapMs > 0 ? gapMs : null;
}

/** Refused twice with calls to spare. Spacing by such refusals would measure itself, and slow down. */
function fellShort(runs: Run[], gapMs: number): boolean {
  const recent = runs.slice(-3);
  return recent.slice(1).every((to, index) => {
    const from = recent[index] ?? to;
    return to.taken - from.taken < (to.at - from.at) / gapMs - 2;
  });
}

/** A limit on calls in flight refuses at one load, or at a falling one, and never refuses a lone call. */
function comeAtAnyLoad(runs: Run[]): boolean {
  const loads = runs.map(({ load }) => load);
  if (loads.slice(-4).every((load) => load > 0 && load === loads.at(-1))) return false;

  if (loads.filter((load) => load === 0).length > 1) return true;

  return loads.some((load, index) => {
    const lowerThan = (other: number): boolean => other > 1.25 * load + 1;
    return loads.slice(0, index).some(lowerThan) && loads.slice(index).some(lowerThan);
  });
}

/** The provider has twice refused even a lone call, and all that it took between fell in a minute. */
function windowCalls([shut, again]: Run[]): number | null {
  if (shut?.load !== 0 || again?.load !== 0 || again.at === again.since) return null;

  const calls = again.taken - shut.taken;
  return calls >= 3 && calls <= again.inMinute ? calls : null;
}

/** True if a rate that was already known accounts for this refusal. */
export function explainsRefusal(rate: Rate, load: number, now: number): boolean {
  const { runs, taken, window, gapMs } = rate;
  const inMinute = rate.starts.filter((at) => at > now - minuteMs).length;
  const last = runs.at(-1);
  if (last && taken <= last.taken) {
    Object.assign(last, { at: now, load: Math.min(load, last.load) });
    last.inMinute -= last.taken - taken;
    last.taken = taken;
  } else {
    runs.push({ since: now, at: now, taken, load, inMinute });
    if (runs.length > runsKept) runs.shift();
  }

  if (window && inMinute >= 0.75 * window.found) {
    window.calls = inMinute;
    return true;
  }
  if (gapMs !== null && fellShort(runs, gapMs)) runs.splice(0, runs.length - 1);
  rate.gapMs = comeAtAnyLoad(runs) ? bucketGapMs(runs) : null;
  if (rate.gapMs !== null) rate.nextAt = now + Math.min(minuteMs, 3.5 * rate.gapMs);

  const calls = gapMs === null && rate.gapMs === null ? windowCalls(runs.slice(-2)) : null;
  rate.window = calls === null ? null : { found: calls, calls };
  return rate.gapMs !== null;
}
