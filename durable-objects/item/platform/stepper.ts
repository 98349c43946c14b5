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
import { storeReceipt } from "../../../adapters/platform/receipts.ts";
import { KnownSettings, staleSettings } from "../../../adapters/platform/settings.ts";
import type { ItemRow } from "../../../adapters/platform/tables.ts";
import { isRefusal, type Receipt, type Refusal } from "../../../core/platform/api/refusal.ts";
import type { ItemAddress, Letter } from "../../../core/platform/item.ts";
import { minuteMs } from "../../../core/platform/time.ts";
import type { Alarm } from "./alarm.ts";
import { earliest, isDue } from "./deadlines.ts";
import { sendHints } from "./hints.ts";
import type { AnyItemKind, LocalValues } from "./kind.ts";
import { Confirmations, letterResendMs } from "./letters.ts";
import { OpenStep } from "./step.ts";

/** The name of a crash count, and of the event that stands for the step among the dead letters. */
export const timedStep = "timed_step";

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
const nearMs = 5 * minuteMs;

/** Runs an item's steps against its row in D1. The caller holds the lock. */
export class Stepper {
  readonly #parts: ItemParts;
  readonly #settings: KnownSettings;
  readonly #confirmed: Confirmations;
  /** Dropped whenever a batch fails, since the batch may have committed all the same. */
  #row: ItemRow | undefined;
  /** The deliveries among the first events of `#row`. */
  #deliveries = new Set<string | null>();
  #lettersSentAt = 0;

  constructor(parts: ItemParts, registered?: ItemRow) {
    this.#parts = parts;
    this.#confirmed = new Confirmations(parts.local);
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
    const dueAt = this.#dueAt(row.state, this.#confirmed.awaited(row.outbox));
    const sweepMisled = isDue(row.dueAt, Date.now()) && row.dueAt !== dueAt;
    if (sweepMisled || isDue(dueAt, Date.now())) {
      await this.step(() => undefined, { force: true });
    } else {
      this.#confirmed.save();
      await this.#parts.alarm.ringBy(earliest(dueAt, row.dueAt));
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

    const letters = [...this.#confirmed.awaited(before.outbox), ...step.letters];
    const resend = this.#lettersSentAt + letterResendMs <= step.now;
    const lettersSentAt = resend ? step.now : this.#lettersSentAt;

    const dueAt = this.#dueAt(step.state, letters, lettersSentAt);
    if (dueAt !== null) remember();
    await alarm.ringBy(dueAt);

    if (force || step.addedRecords || (!defer && step.changedState)) {
      if (!isRefusal(reply)) step.write(...(await storeReceipt(env, db, receipt, reply)));
      const refusal = await this.#commit(step, letters, this.#backstop(step, dueAt));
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
    this.#confirmed.keepFor(letters);
    return null;
  }

  #dueAt(state: unknown, letters: Letter[], sentAt = this.#lettersSentAt): number | null {
    const lettersDueAt = letters.length > 0 ? sentAt + letterResendMs : null;
    const dueAt = earliest(this.#ownDueAt(state), lettersDueAt);
    return dueAt === null ? null : Math.ceil(dueAt);
  }

  /**
   * When the sweep is to make sure that the alarm rang. A letter is nearly always confirmed at once,
   * so it leaves that to a deadline of the item's own that is near, and needs no batch to clear it.
   */
  #backstop(step: OpenStep, dueAt: number | null): number | null {
    const own = this.#ownDueAt(step.state);
    return own !== null && own <= step.now + nearMs ? Math.ceil(own) : dueAt;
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
