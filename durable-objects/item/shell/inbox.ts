import type { ReceivedEvent } from "../../../core/items/item.ts";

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
