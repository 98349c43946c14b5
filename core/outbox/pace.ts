import { hourMs, minuteMs } from "../platform/time.ts";

interface Allowance {
  perMinute: number | null;
  perHour: number | null;
}

export interface WriteCost {
  /** Requests that create or change content. */
  writes: number;
  allowance: Allowance;
}

/** A request reaches the forge a little after it is counted here, and is counted there for as long. */
const transitMs = 2000;

/** Forges ask that writes in bulk be a second apart. A few reviews' worth need not wait for that. */
const burstWrites = 20;
const spacingMs = 1000;

function windowOpensAt(recent: number[], limit: number | null, lengthMs: number): number {
  const oldestCounted = limit === null ? undefined : recent.at(-limit);
  return oldestCounted === undefined ? 0 : oldestCounted + lengthMs + transitMs;
}

/** Counts writes made now, and says when the next may start. `recent` is oldest first. */
export function afterWrites(
  before: number[],
  { writes, allowance: { perMinute, perHour } }: WriteCost,
  now: number,
): { recent: number[]; nextWriteAt: number } {
  const kept = Math.max(perMinute ?? 0, perHour ?? 0);
  if (kept === 0) return { recent: [], nextWriteAt: now };

  const counted = before.filter((at) => at > now - hourMs - transitMs);
  const recent = [...counted, ...Array<number>(writes).fill(now)].slice(-kept);
  const inBulk = windowOpensAt(recent, burstWrites, minuteMs) > now;
  const nextWriteAt = Math.max(
    inBulk ? now + spacingMs : now,
    windowOpensAt(recent, perMinute, minuteMs),
    windowOpensAt(recent, perHour, hourMs),
  );
  return { recent, nextWriteAt };
}
