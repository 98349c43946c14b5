import type { Env } from "../../../adapters/platform/bindings.ts";
import {
  type Crashes,
  crashesAtMost,
  stoppedTheServer,
} from "../../../adapters/platform/crashes.ts";
import { commitAll, type Database, violates } from "../../../adapters/platform/database.ts";
import { firstEvents, knownDeliveries } from "../../../adapters/platform/events.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import { openItem, storeDeadLetter } from "../../../adapters/platform/items.ts";
import { logFailure } from "../../../adapters/platform/log.ts";
import { storeReceipt } from "../../../adapters/platform/receipts.ts";
import { KnownSettings, staleSettings } from "../../../adapters/platform/settings.ts";
import type { ItemRow } from "../../../adapters/platform/tables.ts";
import { isRefusal, type Receipt, type Refusal } from "../../../core/platform/api/refusal.ts";
import type { ItemAddress, Letter } from "../../../core/platform/item.ts";
import { earliest, isDue } from "./deadlines.ts";
import type { AnyItemKind, LocalValues } from "./kind.ts";
import { OpenStep } from "./step.ts";

/** An unconfirmed letter is sent again after this long. */
const letterResendMs = 5000;

/** The name of a crash count, and of the event that stands for the step among the dead letters. */
export const timedStep = "timed_step";

const batchMessages = 100;
const batchCharacters = 80_000;

async function enqueue<Body>(queue: Queue<Body>, bodies: Body[]): Promise<void> {
  let batch: { body: Body }[] = [];
  let characters = 0;
  for (const body of bodies) {
    const size = JSON.stringify(body).length;
    const full = batch.length === batchMessages || characters + size > batchCharacters;
    if (full && batch.length > 0) {
      await queue.sendBatch(batch);
      [batch, characters] = [[], 0];
    }
    batch.push({ body });
    characters += size;
  }
  if (batch.length > 0) await queue.sendBatch(batch);
}

/** Sends a committed step's hints. A failure loses nothing: deadlines send them again. */
async function sendHints(env: Env, step: OpenStep, letters: Letter[]): Promise<void> {
  const itemId = step.item.id;
  const sends = [...Map.groupBy(step.tasks, ({ queue }) => queue)].map(([queue, entries]) =>
    enqueue(
      env[queue],
      entries.map(({ task }) => task),
    ),
  );
  const messages = letters.map((letter) => ({ fromItemId: itemId, letter }));
  await Promise.all([...sends, enqueue(env.ITEM_EVENTS, messages)]).catch((error: unknown) =>
    logFailure("item.hints_lost", error, { itemId }),
  );
}

/** The object's one alarm. It only moves earlier: waking with nothing to do is cheap and safe. */
export class Alarm {
  readonly #storage: DurableObjectStorage;
  /** Undefined until storage has been asked. */
  #ringsAt: number | null | undefined;

  constructor(storage: DurableObjectStorage) {
    this.#storage = storage;
  }

  async ringBy(moment: number | null): Promise<void> {
    if (moment === null) return;
    if (this.#ringsAt === undefined) this.#ringsAt = await this.#storage.getAlarm();
    if (this.#ringsAt !== null && this.#ringsAt <= moment) return;

    this.#ringsAt = moment;
    await this.#storage.setAlarm(Math.max(Math.ceil(moment), 1));
  }

  /** Call when the alarm rings, or may have been dropped: the next request then sets it afresh. */
  spent(): void {
    this.#ringsAt = null;
  }
}

export interface ItemParts {
  env: Env;
  db: Database;
  address: ItemAddress;
  kind: AnyItemKind;
  alarm: Alarm;
  crashes: Crashes;
  local: LocalValues;
  broadcast(text: string): void;
  /** Stores the item's address, so that a later alarm knows which item it wakes. */
  remember(): void;
}

type Work<Reply> = (step: OpenStep) => Reply | Promise<Reply>;

interface StepOptions {
  receipt?: Receipt | undefined;
  force?: boolean;
  /** If only the state changes, the object keeps it until the next batch. */
  defer?: boolean;
}

/** A state that follows the one that D1 holds at this revision. */
interface DeferredState {
  revision: number;
  state: unknown;
}

const deferredName = "deferred";

/** Runs an item's steps against its row in D1. The caller holds the lock. */
export class Stepper {
  readonly #parts: ItemParts;
  readonly #settings: KnownSettings;
  readonly #confirmed = new Set<string>();
  /** Dropped whenever a batch fails, since the batch may have committed all the same. */
  #row: ItemRow | undefined;
  /** The deliveries among the first events of `#row`. */
  #deliveries = new Set<string | null>();
  #lettersSentAt = 0;

  constructor(parts: ItemParts, registered?: ItemRow) {
    this.#parts = parts;
    if (registered) this.#hold(registered);
    this.#settings = new KnownSettings(parts.db, parts.address.workspaceId);
  }

  confirm(letterId: string): void {
    this.#confirmed.add(letterId);
  }

  /** Which of these deliveries the item has already taken. Ask within a step: the fence then vouches for it. */
  async taken(itemId: string, deliveryIds: string[]): Promise<Set<string | null>> {
    const { sequence } = await this.#load();
    if (sequence > firstEvents && deliveryIds.length > 0)
      return knownDeliveries(this.#parts, itemId, deliveryIds);
    return new Set(deliveryIds.filter((id) => this.#deliveries.has(id)));
  }

  /** An event may change what the timed step works on, so one that was set aside gets a new try. */
  resume(): void {
    const { crashes } = this.#parts;
    if (crashes.read(timedStep).setAside) crashes.write(timedStep, { crashes: crashesAtMost - 1 });
  }

  /** Does whatever is due, and leaves the alarm set for what is not. */
  async catchUp(): Promise<void> {
    const row = await this.#load();
    const dueAt = this.#dueAt(row.state, row.outbox);
    const sweepMisled = isDue(row.dueAt, Date.now()) && row.dueAt !== dueAt;
    if (sweepMisled || isDue(dueAt, Date.now())) {
      await this.step(() => undefined, { force: true });
    } else {
      await this.#parts.alarm.ringBy(dueAt);
    }
  }

  async step<Reply>(work: Work<Reply>, options: StepOptions = {}): Promise<Reply | Refusal> {
    try {
      return await this.#attempt(work, options);
    } catch (error) {
      // Whatever failed may have rested on settings that have changed.
      this.#settings.forget();
      if (!violates(error, staleSettings)) throw error;
      return this.#attempt(work, options);
    }
  }

  async #attempt<Reply>(
    work: Work<Reply>,
    { receipt, force = false, defer = false }: StepOptions,
  ): Promise<Reply | Refusal> {
    const { env, db, local, alarm, broadcast, remember } = this.#parts;
    const before = await this.#load();
    const step = new OpenStep(env, db, before, local, this.#settings);

    this.#settings.begin();
    const reply = await work(step);
    if (isRefusal(reply) && !("commits" in reply)) {
      await commitAll(db, this.#settings.proof());
      return reply;
    }
    if (isDue(this.#ownDueAt(step.state), step.now)) await this.#advance(step);

    const unconfirmed = before.outbox.filter((letter) => !this.#confirmed.has(letter.id));
    const letters = [...unconfirmed, ...step.letters];
    const resend = this.#lettersSentAt + letterResendMs <= step.now;
    const lettersSentAt = resend ? step.now : this.#lettersSentAt;

    const dueAt = this.#dueAt(step.state, letters, lettersSentAt);
    if (dueAt !== null) remember();
    await alarm.ringBy(dueAt);

    if (force || step.addedRecords || (!defer && step.changedState)) {
      if (!isRefusal(reply)) step.write(...(await storeReceipt(env, db, receipt, reply)));
      const refusal = await this.#commit(step, letters, dueAt);
      if (refusal) return refusal;
    } else {
      await commitAll(db, this.#settings.proof());
      if (defer && step.changedState) {
        local.put(deferredName, { revision: before.revision, state: step.state });
        this.#row = { ...before, state: step.state };
      }
    }

    this.#lettersSentAt = lettersSentAt;
    await sendHints(env, step, resend ? letters : step.letters);
    for (const text of step.broadcasts) broadcast(text);
    return reply;
  }

  async #advance(step: OpenStep): Promise<void> {
    const { db, address, kind, crashes } = this.#parts;
    const count = crashes.read(timedStep).crashes;
    if (count >= crashesAtMost) {
      const event = { id: newId("evt"), name: timedStep, data: null, receivedAt: step.now };
      await storeDeadLetter(db, address, event, stoppedTheServer);
      return crashes.write(timedStep, { crashes: count, setAside: true });
    }

    await crashes.watch(timedStep, async () => kind.advance?.(step));
    if (count > 0) crashes.write(timedStep, { crashes: 0 });
  }

  #ownDueAt(state: unknown): number | null {
    const { kind, local, crashes } = this.#parts;
    const dueAt = kind.dueAt?.(state, local) ?? null;
    return dueAt !== null && crashes.read(timedStep).setAside ? null : dueAt;
  }

  async #commit(step: OpenStep, letters: Letter[], dueAt: number | null): Promise<Refusal | null> {
    const { row, batch } = step.close(letters, dueAt, this.#parts.kind);
    try {
      await commitAll(this.#parts.db, [...this.#settings.proof(), ...batch]);
    } catch (error) {
      if (violates(error, staleSettings)) throw error;
      for (const [rule, refusal] of step.refusals) if (violates(error, rule)) return refusal;
      this.#row = undefined;
      throw error;
    }

    this.#row = row;
    this.#parts.local.delete(deferredName);
    if (row.sequence <= firstEvents) for (const id of step.deliveryIds) this.#deliveries.add(id);
    const pending = new Set(letters.map((letter) => letter.id));
    for (const id of this.#confirmed) if (!pending.has(id)) this.#confirmed.delete(id);
    return null;
  }

  #dueAt(state: unknown, letters: Letter[], sentAt = this.#lettersSentAt): number | null {
    const lettersDueAt = letters.length > 0 ? sentAt + letterResendMs : null;
    const dueAt = earliest(this.#ownDueAt(state), lettersDueAt);
    return dueAt === null ? null : Math.ceil(dueAt);
  }

  async #load(): Promise<ItemRow> {
    if (this.#row) return this.#row;

    const { row, deliveries } = await openItem(this.#parts, this.#parts.address);
    this.#deliveries = deliveries;
    return this.#hold(row);
  }

  #hold(row: ItemRow): ItemRow {
    const { kind, address, local } = this.#parts;
    const deferred = local.get<DeferredState>(deferredName);
    const follows = deferred?.revision === row.revision;
    if (!follows) local.delete(deferredName);
    const stored =
      row.state === null ? kind.initial(address) : (kind.opened?.(row.state) ?? row.state);
    this.#row = { ...row, state: follows ? deferred.state : stored };
    return this.#row;
  }
}
