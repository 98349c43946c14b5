import type { Limiter } from "./limiter.ts";
import { type Average, blend, newAverage } from "./statistics.ts";

/** How soon one model's first tokens come when nothing is queued ahead of them. */
export interface Baseline {
  /** The fastest first token seen in each class of prompt size. */
  fastest: Record<number, { inputTokens: number; ms: number }>;
  /** How much later than the fastest a first token usually is, with no queue. */
  usualDelayMs: Average;
}

export function newBaseline(): Baseline {
  return { fastest: {}, usualDelayMs: newAverage() };
}

/** No prompt is slower to start than a larger one, nor than a smaller one scaled up to its size. */
function fastestFor({ fastest }: Baseline, inputTokens: number): number {
  let least = Number.POSITIVE_INFINITY;
  for (const seen of Object.values(fastest)) {
    least = Math.min(least, seen.ms * Math.max(1, inputTokens / seen.inputTokens));
  }
  return least;
}

export interface Timing {
  /** What the first token should have taken. */
  expectedMs: number;
  /** Later than the model's own unevenness explains. */
  late: boolean;
}

const jitterMs = 25;

/**
 * Judges a first token, and learns from it. `unqueued` says that the call cannot have waited behind
 * this pool's others, so that whatever delay it had is the model's own.
 */
export function time(
  baseline: Baseline,
  sample: { inputTokens: number; ms: number; unqueued: boolean },
  callMs: number,
): Timing {
  const inputTokens = Math.max(1, sample.inputTokens);
  const { ms } = sample;
  const sizeClass = Math.round(2 * Math.log2(inputTokens));
  if (ms < (baseline.fastest[sizeClass]?.ms ?? Number.POSITIVE_INFINITY)) {
    baseline.fastest[sizeClass] = { inputTokens, ms };
  }

  const fastestMs = fastestFor(baseline, inputTokens);
  if (sample.unqueued) blend(baseline.usualDelayMs, ms - fastestMs);

  const usualMs = baseline.usualDelayMs.value;
  const expectedMs = fastestMs + usualMs;
  const toleranceMs = Math.max(jitterMs, usualMs, fastestMs / 4, callMs / 16);
  return { expectedMs, late: !sample.unqueued && ms > expectedMs + toleranceMs };
}

/** One late first token, and what the provider was doing when it came. */
export interface LateToken {
  /** Calls known to hold a slot: those past their first token, and those sent before this one. */
  streaming: number;
  position: number;
  expectedMs: number;
  waitedMs: number;
}

const mean = (values: number[]): number => values.reduce((sum, each) => sum + each) / values.length;

/** Uneven first tokens are late now and then. Behind a queue, every one of them is. */
export function showsQueue(run: LateToken[], { limit }: Limiter): boolean {
  return run.length >= Math.min(24, 5 + limit / 4);
}

/**
 * How many calls a provider serves at once while it queues the rest. Too few would idle it, and too
 * many only lengthen its queue, so the highest of three estimates is taken.
 */
export function slotsBehind(run: LateToken[], limiter: Limiter): number {
  const callMs = Math.max(1, limiter.callMs.value);
  const streaming = run.map((token) => token.streaming);
  const startingShare = Math.min(0.9, mean(run.map(({ expectedMs }) => expectedMs)) / callMs);
  const withStarting = 1 + (mean(streaming) - 1) / (1 - startingShare);
  const byWait = mean(run.map(({ position, waitedMs }) => position / (1 + waitedMs / callMs)));
  return Math.round(Math.max(...streaming, withStarting, byWait));
}
