import { type Average, blend, newAverage } from "./average.ts";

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
