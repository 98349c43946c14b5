import { crashesAtMost, stoppedTheServer } from "../../../adapters/platform/crashes.ts";
import { knownDeliveries, storeDeadLetter } from "../../../adapters/platform/items.ts";
import { isPlatformOutage } from "../../../adapters/platform/log.ts";
import type { ReceivedEvent } from "../../../core/platform/item.ts";
import type { Inbox } from "./inbox.ts";
import type { AbsorbedEvent } from "./kind.ts";
import type { OpenStep } from "./step.ts";
import type { ItemParts, Stepper } from "./stepper.ts";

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
      await this.#stepper.step((step) => this.#absorb(step, events));
    } catch (error) {
      if (isPlatformOutage(error)) throw error;
      this.#failures += 1;
      if (this.#failures < failuresBeforeDeadLetter) throw error;
      await storeDeadLetter(this.#parts.db, this.#parts.address, first, error);
    }
    this.#failures = 0;
  }

  async #absorb(step: OpenStep, events: ReceivedEvent[]): Promise<void> {
    const { db, kind, crashes } = this.#parts;
    const ids = events.map(({ id }) => id);
    const seen = await knownDeliveries(db, step.item.id, ids);

    const fresh: AbsorbedEvent[] = [];
    for (const event of events) {
      if (seen.has(event.id)) continue;
      seen.add(event.id);
      const data = kind.logged ? kind.logged(event) : event.data;
      fresh.push({ ...event, eventId: step.logDelivery({ ...event, data }) });
    }
    if (fresh.length > 0) await crashes.watch(inboxInput, async () => kind.absorb?.(step, fresh));
  }
}
