import { crashesAtMost, stoppedTheServer } from "../../../adapters/platform/crashes.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import { storeDeadLetter } from "../../../adapters/platform/items.ts";
import { isPlatformOutage } from "../../../adapters/platform/log.ts";
import type { Hold, ReceivedEvent } from "../../../core/platform/item.ts";
import type { AbsorbedEvent } from "./kind.ts";
import type { OpenStep } from "./step.ts";
import { type ItemParts, type Stepper, timedStep } from "./stepper.ts";

const prefix = "inbox:";

interface InboxEntry {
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
export function flushDelayMs(workspaceId: string, now: number, { holdMs, patient }: Hold): number {
  const before = recent.get(workspaceId) ?? { deliveries: 0, countedAt: now };
  const deliveries =
    before.deliveries * Math.exp(-Math.max(0, now - before.countedAt) / memoryMs) + 1;
  if (recent.size >= rememberedWorkspaces) recent.clear();
  recent.set(workspaceId, { deliveries, countedAt: now });

  const pressure = patient ? Infinity : Math.max(0, deliveries - calmDeliveries);
  return Math.min(holdMs, slowestFlushMs, promptFlushMs + pressure ** 2 * flushMsPerRecentDelivery);
}

const eventsPerBatch = 100;
const failuresBeforeOneAtATime = 3;
const failuresBeforeDeadLetter = 10;
/** After one crash events go in singly, so a second is the oldest event's own. */
const inboxInput = "inbox";

/** Moves an item's inbox into D1, and sets aside an event that keeps the others from moving. */
export class Absorber {
  readonly #parts: ItemParts;
  readonly #inbox: Inbox;
  readonly #stepper: Stepper;
  #failures = 0;

  constructor(parts: ItemParts, inbox: Inbox, stepper: Stepper) {
    this.#parts = parts;
    this.#inbox = inbox;
    this.#stepper = stepper;
  }

  async drain(): Promise<void> {
    const { db, address, crashes } = this.#parts;
    for (;;) {
      const crashed = crashes.read(inboxInput).crashes;
      const wary = crashed >= 1 || this.#failures >= failuresBeforeOneAtATime;
      const size = wary ? 1 : eventsPerBatch;
      const entries = this.#inbox.oldest(size);
      const events = entries.map(({ event }) => event);
      const [first] = events;
      if (!first) break;

      if (crashed >= crashesAtMost) {
        await storeDeadLetter(db, address, first, stoppedTheServer);
        crashes.write(inboxInput, { crashes: 0 });
      } else {
        await this.#take(first, events);
      }
      this.#inbox.remove(entries);
      if (entries.length < size) break;
    }
    if (crashes.read(inboxInput).crashes > 0) crashes.write(inboxInput, { crashes: 0 });
  }

  async #take(first: ReceivedEvent, events: ReceivedEvent[]): Promise<void> {
    try {
      await this.#stepper.step((step) => this.#absorb(step, events), { defer: true });
    } catch (error) {
      if (isPlatformOutage(error)) throw error;
      this.#failures += 1;
      if (this.#failures < failuresBeforeDeadLetter) throw error;
      await storeDeadLetter(this.#parts.db, this.#parts.address, first, error);
    }
    this.#failures = 0;
  }

  async #absorb(step: OpenStep, events: ReceivedEvent[]): Promise<void> {
    const { kind, crashes } = this.#parts;
    const prompts = new Set(events.filter((event) => kind.isPrompt?.(event)));
    const deliveryIds = events.flatMap((event) => (prompts.has(event) ? [] : event.id));
    const seen = await this.#stepper.taken(step.item.id, deliveryIds);

    if (events.some(({ id }) => !seen.has(id))) this.#stepper.resume();

    const fresh: AbsorbedEvent[] = [];
    for (const event of events) {
      if (seen.has(event.id) || event.name === timedStep) continue;
      seen.add(event.id);
      const data = kind.logged ? kind.logged(event) : event.data;
      const eventId = prompts.has(event) ? newId("evt") : step.logDelivery({ ...event, data });
      fresh.push({ ...event, eventId });
    }
    if (fresh.length > 0) await crashes.watch(inboxInput, async () => kind.absorb?.(step, fresh));
  }
}
