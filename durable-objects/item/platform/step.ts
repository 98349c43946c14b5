import type { Env } from "../../../adapters/platform/bindings.ts";
import type { Database, Reading, Statement } from "../../../adapters/platform/database.ts";
import { storeEvents } from "../../../adapters/platform/events.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import type { KnownSettings } from "../../../adapters/platform/settings.ts";
import { type ItemEventRow, type ItemRow, items } from "../../../adapters/platform/tables.ts";
import type { Actor } from "../../../core/platform/access.ts";
import type { Refusal } from "../../../core/platform/api/refusal.ts";
import type { IncomingEvent, ItemAddress, Letter } from "../../../core/platform/item.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import type { Task, TaskOrder, TaskQueue, TaskType } from "../../../core/platform/task.ts";
import type { AnyItemKind, LocalValues, Step } from "./kind.ts";

/** Collects what one step does, to commit as one batch. Its methods are bound, for parts to share. */
export class OpenStep implements Step<unknown> {
  readonly env: Env;
  readonly db: Database;
  readonly item: ItemAddress & { id: string };
  readonly now = Date.now();
  readonly local: LocalValues;
  readonly settings: <Value>(reading: Reading<Value>) => Promise<Value>;
  state: unknown;

  readonly letters: Letter[] = [];
  readonly tasks: { queue: TaskQueue; task: Task }[] = [];
  readonly broadcasts: string[] = [];
  readonly refusals = new Map<string, Refusal>();
  readonly #statements: Statement[] = [];
  readonly #events: ItemEventRow[] = [];
  readonly #before: ItemRow;
  #label: Pick<ItemRow, "title" | "url">;

  constructor(env: Env, db: Database, before: ItemRow, local: LocalValues, known: KnownSettings) {
    const { id, workspaceId, projectId, kind, key, title, url } = before;
    this.env = env;
    this.db = db;
    this.item = { id, workspaceId, projectId, kind, key };
    this.local = local;
    this.settings = (reading) => known.read(reading);
    this.state = structuredClone(before.state);
    this.#before = before;
    this.#label = { title, url };
  }

  readonly write = (...statements: Statement[]): void => {
    this.#statements.push(...statements);
  };

  readonly log = (name: string, data: unknown = null, actor?: Actor): string => {
    return this.logDelivery({ id: null, name, data, actor, receivedAt: this.now });
  };

  logDelivery(
    event: Omit<IncomingEvent, "id"> & { id: string | null; receivedAt: number },
  ): string {
    const id = newId("evt");
    this.#events.push({
      id,
      workspaceId: this.item.workspaceId,
      itemId: this.item.id,
      itemKind: this.item.kind,
      sequence: this.#before.sequence + this.#events.length + 1,
      deliveryId: event.id,
      name: event.name,
      data: event.data,
      actor: event.actor ?? null,
      createdAt: event.receivedAt,
    });
    return id;
  }

  readonly describe = ({ title, url }: { title: string; url: string | null }): void => {
    this.#label = { title: mask(title), url };
  };

  readonly tell = (to: ItemAddress, event: IncomingEvent): void => {
    const { workspaceId, projectId, kind, key } = to;
    this.letters.push({ id: newId("ltr"), to: { workspaceId, projectId, kind, key }, event });
  };

  readonly dispatch = <Payload>(type: TaskType<Payload>, order: TaskOrder<Payload>): void => {
    const { id: _id, ...from } = this.item;
    const task = { ...order, type: type.name, workspaceId: from.workspaceId, from };
    this.tasks.push({ queue: type.queue, task });
  };

  readonly broadcast = (text: string): void => {
    this.broadcasts.push(text);
  };

  readonly refuseOn = (rule: string, refusal: Refusal): void => {
    this.refusals.set(rule, refusal);
  };

  get deliveryIds(): string[] {
    return this.#events.flatMap(({ deliveryId }) => deliveryId ?? []);
  }

  get addedRecords(): boolean {
    return this.#statements.length + this.#events.length + this.letters.length > 0;
  }

  get changedState(): boolean {
    return JSON.stringify(this.state) !== JSON.stringify(this.#before.state);
  }

  /** The item's next row, and the batch that writes it. The row goes first: it is the fence. */
  close(
    letters: Letter[],
    dueAt: number | null,
    { bundlesEvents, stored }: AnyItemKind,
  ): { row: ItemRow; batch: Statement[] } {
    const changes = {
      ...this.#label,
      revision: this.#before.revision + 1,
      sequence: this.#before.sequence + this.#events.length,
      state: stored?.(this.state) ?? this.state,
      outbox: letters,
      updatedAt: this.now,
    };
    const row = { ...this.#before, ...changes, dueAt };
    // Naming a column rewrites its index, also when the value is the same.
    const set =
      dueAt === this.#before.dueAt && this.#before.revision > 0 ? changes : { ...changes, dueAt };
    const fence = this.db.insert(items).values(row).onConflictDoUpdate({ target: items.id, set });
    const log = storeEvents(this.db, this.#events, bundlesEvents ?? false);
    return { row: { ...row, state: this.state }, batch: [fence, ...log, ...this.#statements] };
  }
}
