export const minuteMs = 60_000;
export const hourMs = 60 * minuteMs;
export const dayMs = 24 * hourMs;
export const daySeconds = dayMs / 1000;

interface Backoff {
  firstMs: number;
  longestMs?: number;
  growth?: number;
}

/** The next wait, after `earlier` waits in a row. A caller that wants jitter adds its own. */
export function backoffMs(
  earlier: number,
  { firstMs, longestMs = Infinity, growth = 2 }: Backoff,
): number {
  return Math.min(firstMs * growth ** earlier, longestMs);
}
