import { DurableObject } from "cloudflare:workers";
import { LivePool } from "../../adapters/models/permits.ts";
import type { Env } from "../../adapters/platform/bindings.ts";
import type {
  CallPoolObject,
  Decision,
  Ending,
  FirstToken,
  Ticket,
} from "../../core/models/pool/permit.ts";
import { Pool } from "../../core/models/pool/pool.ts";
import type { FirstPoolState, PoolState } from "../../core/models/pool/state.ts";
import type { PoolStatus } from "../../core/models/pool/statistics.ts";

const saveEveryMs = 500;

/** Decides who may call one endpoint with one credential. It calls nobody, and sees no prompt. */
export class CallPool extends DurableObject<Env> implements CallPoolObject {
  readonly #pool = new Pool(this.ctx.storage.kv.get<PoolState | FirstPoolState>("pool"));
  readonly #live = new LivePool(this.#pool, () => this.#save());
  #saving: ReturnType<typeof setTimeout> | null = null;

  acquire(ticket: Ticket): Promise<Decision> {
    return this.#live.acquire(ticket);
  }

  renew(ticket: Ticket): Promise<void> {
    return this.#live.renew(ticket);
  }

  reportFirstToken(id: string, firstToken: FirstToken): Promise<void> {
    return this.#live.reportFirstToken(id, firstToken);
  }

  release(id: string, ending: Ending): Promise<void> {
    return this.#live.release(id, ending);
  }

  retryNow(model: string): Promise<void> {
    return this.#live.retryNow(model);
  }

  status(workspaceId?: string): Promise<PoolStatus> {
    return this.#live.status(workspaceId);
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
