import type { IncomingEvent, ReceivedEvent } from "../../../core/items/item.ts";

const prefix = "inbox:";

export interface InboxEntry {
  key: string;
  event: ReceivedEvent;
}

/** Acknowledged events that D1 does not hold yet, in order of arrival. */
export class Inbox {
  readonly #storage: SyncKvStorage;
  #lastTick = 0;

  constructor(storage: SyncKvStorage) {
    this.#storage = storage;
  }

  add(event: IncomingEvent, receivedAt: number): void {
    this.#lastTick = Math.max(receivedAt * 1000, this.#lastTick + 1);
    this.#storage.put(`${prefix}${this.#lastTick}:${event.id}`, { ...event, receivedAt });
  }

  oldest(limit: number): InboxEntry[] {
    const entries = this.#storage.list<ReceivedEvent>({ prefix, limit });
    return Array.from(entries, ([key, event]) => ({ key, event }));
  }

  remove(entries: InboxEntry[]): void {
    for (const { key } of entries) this.#storage.delete(key);
  }
}
