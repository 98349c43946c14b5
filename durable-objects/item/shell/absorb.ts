import { newId } from "../../../adapters/platform/ids.ts";
import { describeError, logFailure } from "../../../adapters/platform/log.ts";
import { isPlatformOutage } from "../../../adapters/platform/outage.ts";
import { knownDeliveries } from "../../../adapters/records/items/items.ts";
import { deadLetters } from "../../../adapters/records/items/tables.ts";
import type { ReceivedEvent } from "../../../core/items/item.ts";
import type { Inbox } from "./inbox.ts";
import type { AbsorbedEvent } from "./kind.ts";
import type { ItemParts, Stepper } from "./stepper.ts";
import type { OpenTurn } from "./turn.ts";

const eventsPerBatch = 100;
const failuresBeforeOneAtATime = 3;
const failuresBeforeDeadLetter = 10;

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
    for (;;) {
      const size = this.#failures < failuresBeforeOneAtATime ? eventsPerBatch : 1;
      const entries = this.#inbox.oldest(size);
      const events = entries.map(({ event }) => event);
      const [first] = events;
      if (!first) return;

      try {
        await this.#stepper.step((turn) => this.#absorb(turn, events));
      } catch (error) {
        if (isPlatformOutage(error)) throw error;
        this.#failures += 1;
        if (this.#failures < failuresBeforeDeadLetter) throw error;
        await this.#setAside(first, error);
      }
      this.#failures = 0;
      this.#inbox.remove(entries);
      if (entries.length < size) return;
    }
  }

  async #absorb(turn: OpenTurn, events: ReceivedEvent[]): Promise<void> {
    const { db, kind } = this.#parts;
    const ids = events.map(({ id }) => id);
    const seen = await knownDeliveries(db, turn.item.id, ids);

    const fresh: AbsorbedEvent[] = [];
    for (const event of events) {
      if (seen.has(event.id)) continue;
      seen.add(event.id);
      const data = kind.logged ? kind.logged(event) : event.data;
      fresh.push({ ...event, eventId: turn.logDelivery({ ...event, data }) });
    }
    if (fresh.length > 0) await kind.absorb?.(turn, fresh);
  }

  async #setAside(event: ReceivedEvent, error: unknown): Promise<void> {
    const { db, address } = this.#parts;
    const { workspaceId } = address;
    await db.insert(deadLetters).values({
      ...{ id: newId("dlt"), workspaceId, address, event },
      ...{ error: describeError(error), createdAt: Date.now() },
    });
    logFailure("item.dead_letter", error, { workspaceId, kind: address.kind });
  }
}
