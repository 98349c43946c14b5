const promptFlushMs = 100;
const slowestFlushMs = 30_000;
const flushMsPerRecentDelivery = 100;
const calmDeliveries = 10;
const memoryMs = 1000;

let recentDeliveries = 0;
let countedAt = 0;

/**
 * How long a delivery waits in its inbox. A quiet deployment shows an event at once. In a burst,
 * which the objects of one isolate notice together, events wait and share a D1 batch.
 */
export function flushDelayMs(now: number, holdMs: number): number {
  recentDeliveries = recentDeliveries * Math.exp(-Math.max(0, now - countedAt) / memoryMs) + 1;
  countedAt = now;

  const pressure = Math.max(0, recentDeliveries - calmDeliveries);
  return Math.min(holdMs, slowestFlushMs, promptFlushMs + pressure ** 2 * flushMsPerRecentDelivery);
}
