import type { Limiter } from "./limiter.ts";

/** One late first token, and what the provider was doing when it came. */
export interface LateToken {
  /** Calls that were past their first token, this one included. */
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
