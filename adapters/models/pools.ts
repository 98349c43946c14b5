import {
  type CallPoolObject,
  type Decision,
  type Ending,
  type FirstToken,
  renewPermitEveryMs,
  type Ticket,
} from "../../core/models/pool/permit.ts";
import { derivedId } from "../../core/platform/digest.ts";
import type { Env } from "../platform/bindings.ts";
import { logFailure } from "../platform/log.ts";

/**
 * One pool for each endpoint and credential, so that only someone who holds a key can reach its
 * pool. The deployment's secret is mixed in, or the id would confirm a guess at the key.
 */
export function poolIdOf(env: Env, baseUrl: string, apiKey: string | null): string {
  return derivedId("pool", env.ASSAY_SECRET_KEY, baseUrl.replace(/\/v1$/, ""), apiKey);
}

export function poolObject(env: Env, poolId: string): CallPoolObject {
  return env.CALL_POOLS.getByName(poolId) as unknown as CallPoolObject;
}

/** Waiting is announced only after this long, so that a call with a free permit never is. */
const noticeableWaitMs = 250;

/** One call's dealings with its pool, from asking for a permit to giving it back. */
export class PermitHolder {
  readonly #env: Env;
  readonly #poolId: string;
  readonly #ticket: Ticket;
  #pool: CallPoolObject;
  #renewing?: ReturnType<typeof setInterval>;

  constructor(env: Env, poolId: string, ticket: Ticket) {
    this.#env = env;
    this.#poolId = poolId;
    this.#ticket = ticket;
    this.#pool = poolObject(env, poolId);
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
      logFailure("pool.unreachable", error, { poolId: this.#poolId });
      this.#pool = poolObject(this.#env, this.#poolId);
      return null;
    }
  }
}
