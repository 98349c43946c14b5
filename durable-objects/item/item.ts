import { DurableObject } from "cloudflare:workers";
import { eq } from "drizzle-orm";
import pLimit from "p-limit";
import { isBeingRemoved } from "../../adapters/operations/project-removal.ts";
import type { Env } from "../../adapters/platform/bindings.ts";
import { deleteItemBlobs } from "../../adapters/platform/blobs.ts";
import { Crashes } from "../../adapters/platform/crashes.ts";
import { openDatabase } from "../../adapters/platform/database.ts";
import { addressOf, registerItem } from "../../adapters/platform/items.ts";
import { describeError, logFailure } from "../../adapters/platform/log.ts";
import { type ItemRow, items, workspaces } from "../../adapters/platform/tables.ts";
import type { Receipt } from "../../core/platform/api/refusal.ts";
import {
  type Hold,
  type ItemAddress,
  type ItemObject,
  itemIdOf,
} from "../../core/platform/item.ts";
import { backoffMs } from "../../core/platform/time.ts";
import { itemKinds } from "./kinds.ts";
import { Alarm } from "./platform/alarm.ts";
import { Absorber, flushDelayMs, Inbox } from "./platform/inbox.ts";
import type { AnyItemKind, Step } from "./platform/kind.ts";
import { type ItemParts, Stepper } from "./platform/stepper.ts";

const firstRetryMs = 250;
const slowestRetryMs = 30_000;

interface Machinery {
  kind: AnyItemKind;
  stepper: Stepper;
  absorber: Absorber;
}

/** The shell around every kind of item: an inbox, a lock, one alarm and its letters. */
export class Item extends DurableObject<Env> implements ItemObject {
  readonly #storage = this.ctx.storage.kv;
  readonly #inbox = new Inbox(this.#storage);
  readonly #alarm = new Alarm(this.ctx.storage);
  readonly #lock = pLimit(1);
  #address = this.#storage.get<ItemAddress>("address");
  #machinery: Machinery | undefined;
  /** The row that this object made, which its first step need not read. */
  #registered: ItemRow | undefined;
  #failures = 0;

  async deliver(address: ItemAddress, events: string[], hold: Hold): Promise<void> {
    if (!this.#address) {
      const row = await registerItem(this.env, addressOf(address));
      this.#registered = this.#machinery ? undefined : row;
      this.#remember(address);
    }

    const now = Date.now();
    for (const event of events) this.#inbox.add(event, now);
    await this.#alarm.ringBy(now + flushDelayMs(address.workspaceId, now, hold));
  }

  command(address: ItemAddress, name: string, input: unknown, receipt?: Receipt): Promise<unknown> {
    return this.#whenCaughtUp(address, ({ kind, stepper }) => {
      const handlers: Partial<Record<string, (step: Step<unknown>, input: unknown) => unknown>> = {
        ...kind.commands,
      };
      const handler = handlers[name];
      if (!handler) throw new Error(`a ${address.kind} has no command "${name}"`);
      return stepper.step((step) => handler(step, input), { receipt });
    });
  }

  async confirm(letterId: string): Promise<void> {
    this.#machinery?.stepper.confirm(letterId);
  }

  async wake(address: ItemAddress): Promise<void> {
    this.#remember(address);
    this.#alarm.spent();
    await this.#whenCaughtUp(address, async () => undefined);
  }

  erase(address: ItemAddress): Promise<void> {
    return this.#lock(async () => {
      const id = itemIdOf(address);
      await this.#forget();
      // The row goes last, so that a removal that is cut off is found and done again.
      await deleteItemBlobs(this.env, address.workspaceId, id);
      await openDatabase(this.env).delete(items).where(eq(items.id, id));
    });
  }

  override async alarm(): Promise<void> {
    this.#alarm.spent();
    const address = this.#address;
    if (!address) return;

    // A failure has been logged and has set the alarm again; the platform's own retries run out.
    await this.#whenCaughtUp(address, async () => {})
      .catch(() => this.#forgetIfOrphaned(address))
      .catch(() => {});
  }

  /** Takes a hibernating WebSocket, which hears what the item's steps broadcast. */
  override async fetch(): Promise<Response> {
    const { 0: client, 1: server } = new WebSocketPair();
    this.ctx.acceptWebSocket(server);
    return new Response(null, { status: 101, webSocket: client });
  }

  #whenCaughtUp<Reply>(
    address: ItemAddress,
    work: (machinery: Machinery) => Promise<Reply>,
  ): Promise<Reply> {
    return this.#lock(async () => {
      try {
        this.#machinery ??= this.#assemble(addressOf(address));
        await this.#machinery.absorber.drain();
        await this.#machinery.stepper.catchUp();
        const reply = await work(this.#machinery);
        this.#failures = 0;
        return reply;
      } catch (error) {
        if (!(await this.#awaitsErasure(address)))
          logFailure("item.step_failed", error, { itemId: itemIdOf(address), kind: address.kind });
        const delayMs = backoffMs(this.#failures++, {
          firstMs: firstRetryMs,
          longestMs: slowestRetryMs,
        });
        await this.#alarm.ringBy(Date.now() + delayMs);
        throw new Error(describeError(error));
      }
    });
  }

  /** Its steps cannot succeed without its project, and that is no fault to report. */
  async #awaitsErasure({ projectId }: ItemAddress): Promise<boolean> {
    if (!projectId) return false;
    return isBeingRemoved(openDatabase(this.env), projectId).catch(() => false);
  }

  async #forget(): Promise<void> {
    await this.ctx.storage.deleteAll();
    this.#alarm.spent();
    this.#address = undefined;
    this.#machinery = undefined;
    this.#registered = undefined;
  }

  /** An event that came in as its workspace was being deleted can never be absorbed. */
  async #forgetIfOrphaned({ workspaceId }: ItemAddress): Promise<void> {
    const owners = await openDatabase(this.env).$count(workspaces, eq(workspaces.id, workspaceId));
    if (owners === 0) await this.#lock(() => this.#forget());
  }

  #remember(address: ItemAddress): void {
    if (this.#address) return;

    // No alarm is set before the address is stored, so there is none to ask for.
    this.#alarm.spent();
    this.#address = addressOf(address);
    this.#storage.put("address", this.#address);
  }

  #assemble(address: ItemAddress): Machinery {
    const kind = itemKinds.find(({ names }) => names.includes(address.kind));
    if (!kind) throw new Error(`no item kind "${address.kind}"`);

    const parts: ItemParts = {
      env: this.env,
      db: openDatabase(this.env),
      address,
      kind,
      alarm: this.#alarm,
      crashes: new Crashes(this.ctx.storage),
      local: {
        get: (name) => this.#storage.get(`local:${name}`),
        put: (name, value) => this.#storage.put(`local:${name}`, value),
        delete: (name) => this.#storage.delete(`local:${name}`),
      },
      broadcast: (text) => {
        for (const socket of this.ctx.getWebSockets()) {
          if (socket.readyState === WebSocket.OPEN) socket.send(text);
        }
      },
      remember: () => this.#remember(address),
    };
    const stepper = new Stepper(parts, this.#registered);
    this.#registered = undefined;
    return { kind, stepper, absorber: new Absorber(parts, this.#inbox, stepper) };
  }
}
