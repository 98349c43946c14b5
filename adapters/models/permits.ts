import {
  type CallPoolObject,
  type Decision,
  type Ending,
  type FirstToken,
  renewPermitEveryMs,
  type Ticket,
} from "../../core/models/pool/permit.ts";
import type { Pool } from "../../core/models/pool/pool.ts";
import type { PoolStatus } from "../../core/models/pool/statistics.ts";

/** Waiting callers ask again this often, which also keeps the object from being evicted. */
const askAgainMs = 20_000;

type Timer = ReturnType<typeof setTimeout>;

/** A pool's rules, run against the clock: in the pool's object, or in the command line's process. */
export class LivePool implements CallPoolObject {
  readonly #pool: Pool;
  readonly #onChange: () => void;
  readonly #waiters = new Map<string, (decision: Decision) => void>();
  #waking: { at: number; timer: Timer } | null = null;

  constructor(pool: Pool, onChange = () => {}) {
    this.#pool = pool;
    this.#onChange = onChange;
  }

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
    this.#onChange();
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

  /** Drops the timer, which would keep a process alive after its last call. */
  rest(): void {
    clearTimeout(this.#waking?.timer);
    this.#waking = null;
  }

  #withdraw(id: string): void {
    this.#pool.withdraw(id);
    this.#waiters.get(id)?.({ status: "waiting" });
  }

  #decide(): void {
    const now = Date.now();
    const { decisions, wakeAt } = this.#pool.decide(now);
    for (const [id, decision] of decisions) this.#waiters.get(id)?.(decision);
    this.#onChange();
    if (wakeAt === this.#waking?.at) return;

    this.rest();
    if (wakeAt === null) return;

    const wake = (): void => {
      this.#waking = null;
      this.#decide();
    };
    this.#waking = { at: wakeAt, timer: setTimeout(wake, Math.ceil(wakeAt - now)) };
  }
}

/** The way to a pool. It is opened afresh after a message is lost. */
export interface PoolReach {
  open(): CallPoolObject;
  onLost?(error: unknown): void;
}

/** Waiting is announced only after this long, so that a call with a free permit never is. */
const noticeableWaitMs = 250;

/** One call's dealings with its pool, from asking for a permit to giving it back. */
export class PermitHolder {
  readonly #reach: PoolReach;
  readonly #ticket: Ticket;
  #pool: CallPoolObject;
  #renewing?: ReturnType<typeof setInterval>;

  constructor(reach: PoolReach, ticket: Ticket) {
    this.#reach = reach;
    this.#ticket = ticket;
    this.#pool = reach.open();
  }

  /** Null when the pool could not be reached, as during a deploy. */
  async acquire(onWait: () => void, signal?: AbortSignal): Promise<Decision | null> {
    if (signal?.aborted) return { status: "waiting" };

    const withdraw = (): void => void this.release({ status: "unused" });
    const announcing = setTimeout(onWait, noticeableWaitMs);
    signal?.addEventListener("abort", withdraw);
    const decision = await this.#tell((pool) => pool.acquire(this.#ticket));
    signal?.removeEventListener("abort", withdraw);
    clearTimeout(announcing);

    if (decision?.status === "granted") {
      const renew = (): void => void this.#tell((pool) => pool.renew(this.#ticket));
      // Calls that began together would otherwise renew together, and hold up the isolate.
      this.#renewing = setInterval(renew, renewPermitEveryMs * (1 - Math.random() / 3));
    }
    return decision;
  }

  reportFirstToken(firstToken: FirstToken): void {
    void this.#tell((pool) => pool.reportFirstToken(this.#ticket.id, firstToken));
  }

  async release(ending: Ending): Promise<void> {
    clearInterval(this.#renewing);
    await this.#tell((pool) => pool.release(this.#ticket.id, ending));
  }

  /** One stub keeps messages in order. A lost message does no lasting harm, since leases expire. */
  async #tell<Reply>(message: (pool: CallPoolObject) => Promise<Reply>): Promise<Reply | null> {
    try {
      return await message(this.#pool);
    } catch (error) {
      this.#reach.onLost?.(error);
      this.#pool = this.#reach.open();
      return null;
    }
  }
}
