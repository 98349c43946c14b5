import type { ReceivedEvent } from "../../../core/platform/item.ts";

const prefix = "inbox:";

export interface InboxEntry {
  key: string;
  event: ReceivedEvent;
}

/** Acknowledged events that D1 does not hold yet, in order of arrival. */
export class Inbox {
  readonly #storage: SyncKvStorage;
  /** Keeps keys apart from those of an earlier life of the object, whatever its clock said. */
  readonly #life = Math.random().toString(36).slice(2, 10);
  #lastTick = 0;

  constructor(storage: SyncKvStorage) {
    this.#storage = storage;
  }

  add(eventJson: string, receivedAt: number): void {
    this.#lastTick = Math.max(receivedAt * 1000, this.#lastTick + 1);
    this.#storage.put(`${prefix}${this.#lastTick}:${this.#life}`, eventJson);
  }

  oldest(limit: number): InboxEntry[] {
    const entries = this.#storage.list<string>({ prefix, limit });
    return Array.from(entries, ([key, json]) => {
      const receivedAt = Math.floor(Number.parseInt(key.slice(prefix.length), 10) / 1000);
      return { key, event: { data: null, ...JSON.parse(json), receivedAt } };
    });
  }

  remove(entries: InboxEntry[]): void {
    for (const { key } of entries) this.#storage.delete(key);
  }
}

const promptFlushMs = 100;
const slowestFlushMs = 30_000;
const flushMsPerRecentDelivery = 100;
const calmDeliveries = 10;
const memoryMs = 1000;
const rememberedWorkspaces = 1000;

const recent = new Map<string, { deliveries: number; countedAt: number }>();

/**
 * How long a delivery waits in its inbox. A quiet workspace shows an event at once. In its burst,
 * which the objects of one isolate notice together, its events wait and share a D1 batch.
 */
export function flushDelayMs(workspaceId: string, now: number, holdMs: number): number {
  const before = recent.get(workspaceId) ?? { deliveries: 0, countedAt: now };
  const deliveries =
    before.deliveries * Math.exp(-Math.max(0, now - before.countedAt) / memoryMs) + 1;
  if (recent.size >= rememberedWorkspaces) recent.clear();
  recent.set(workspaceId, { deliveries, countedAt: now });

  const pressure = Math.max(0, deliveries - calmDeliveries);
  return Math.min(holdMs, slowestFlushMs, promptFlushMs + pressure ** 2 * flushMsPerRecentDelivery);
}
