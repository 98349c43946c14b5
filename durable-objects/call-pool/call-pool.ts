import { DurableObject } from "cloudflare:workers";
import type { Env } from "../../adapters/platform/bindings.ts";
import type {
  CallPoolObject,
  Decision,
  Ending,
  FirstToken,
  Ticket,
} from "../../core/models/pool/permit.ts";
import { Pool } from "../../core/models/pool/pool.ts";
import type { PoolState } from "../../core/models/pool/state.ts";
import type { PoolStatus } from "../../core/models/pool/status.ts";

/** Waiting callers ask again this often, which also keeps the object from being evicted. */
const askAgainMs = 20_000;
const saveEveryMs = 500;

type Timer = ReturnType<typeof setTimeout>;

/** Decides who may call one endpoint with one credential. It calls nobody, and sees no prompt. */
export class CallPool extends DurableObject<Env> implements CallPoolObject {
  readonly #pool = new Pool(this.ctx.storage.kv.get<PoolState>("pool"));
  readonly #waiters = new Map<string, (decision: Decision) => void>();
  #waking: { at: number; timer: Timer } | null = null;
  #saving: Timer | null = null;

  async acquire(ticket: Ticket): Promise<Decision> {
    this.#waiters.get(ticket.id)?.({ status: "waiting" });
    if (this.#pool.ask(ticket, Date.now())) return { status: "granted" };

    return new Promise((resolve) => {
      const timer = setTimeout(() => this.#withdraw(ticket.id), askAgainMs);
      this.#waiters.set(ticket.id, (decision) => {
        clearTimeout(timer);
        this.#waiters.delete(ticket.id);
        resolve(decision);
      });
      this.#decide();
    });
  }

  async renew(ticket: Ticket): Promise<void> {
    this.#pool.renew(ticket, Date.now());
    this.#save();
  }

  async reportFirstToken(id: string, firstToken: FirstToken): Promise<void> {
    this.#pool.firstToken(id, firstToken, Date.now());
    this.#decide();
  }

  async release(id: string, ending: Ending): Promise<void> {
    this.#withdraw(id);
    this.#pool.end(id, ending, Date.now());
    this.#decide();
  }

  async retryNow(model: string): Promise<void> {
    this.#pool.retryNow(model);
    this.#decide();
  }

  async status(workspaceId?: string): Promise<PoolStatus> {
    return this.#pool.status(workspaceId, Date.now());
  }

  #withdraw(id: string): void {
    this.#pool.withdraw(id);
    this.#waiters.get(id)?.({ status: "waiting" });
  }

  #decide(): void {
    const now = Date.now();
    const { decisions, wakeAt } = this.#pool.decide(now);
    for (const [id, decision] of decisions) this.#waiters.get(id)?.(decision);
    this.#save();
    if (wakeAt === this.#waking?.at) return;

    clearTimeout(this.#waking?.timer);
    this.#waking = null;
    if (wakeAt === null) return;

    const wake = (): void => {
      this.#waking = null;
      this.#decide();
    };
    this.#waking = { at: wakeAt, timer: setTimeout(wake, Math.ceil(wakeAt - now)) };
  }

  /**
   * No grant waits for the disk. A permit that a crash forgets is counted again when its holder
   * renews it, and one that it wrongly remembers expires.
   */
  #save(): void {
    this.#saving ??= setTimeout(() => {
      this.#saving = null;
      void this.ctx.storage.put("pool", this.#pool.state, { allowUnconfirmed: true });
    }, saveEveryMs);
  }
}
