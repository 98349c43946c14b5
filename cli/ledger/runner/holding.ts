import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { AttemptProgress, Lease } from "../../../core/ledger/attempts/reports.ts";
import { ApiClient, ApiError } from "../../platform/client/client.ts";
import type { Login } from "../../platform/client/login.ts";

export const requestMs = 30_000;
const slowestHeartbeatMs = 10_000;
const askAgainMs = 1000;
const lastWordsMs = 10_000;

/** Whether the server may yet answer otherwise. A reply that was cut off is no `ApiError`. */
export function mayPass(error: unknown): boolean {
  const status = error instanceof ApiError ? error.problem.status : 0;
  return status === 0 || status === 429 || status >= 500;
}

/** The runner's side of a lease: it renews it, reports under it, and knows when it is lost. */
export class Holding {
  caps: AttemptProgress["caps"];
  checkpoints = 0;
  onHeartbeat = (): void => {};
  readonly #client: ApiClient;
  readonly #lease: Lease;
  readonly #closing: AbortSignal;
  readonly #lost = new AbortController();
  #heardAt = Date.now();

  constructor(login: Login, lease: Lease, closing: AbortSignal) {
    const { timeSeconds: secondsLeft, tokens, spendUsd } = lease.packet.envelope;
    this.caps = { secondsLeft, tokens, spendUsd };
    this.#client = new ApiClient({ ...login, token: lease.token });
    this.#lease = lease;
    this.#closing = closing;
  }

  /** Aborted, with the reason, once the attempt has ended in any way. */
  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /** By this machine's clock, which need not agree with the server's. */
  get deadline(): number {
    return this.#heardAt + this.caps.secondsLeft * 1000;
  }

  /** Heartbeats until the attempt ends. */
  async keep(): Promise<void> {
    const everyMs = Math.min((this.#lease.leaseSeconds * 1000) / 4, slowestHeartbeatMs);
    while (await sleep(everyMs, true, { signal: this.lost }).catch(() => false)) {
      if (await this.report("heartbeat")) this.onHeartbeat();
    }
  }

  /** Sends a report, through an outage for as long as the lease can last. Null if it was not taken. */
  async report(route: string, body: object = {}): Promise<AttemptProgress | null> {
    const path = `/attempts/${this.#lease.attemptId}/${route}`;
    const idempotencyKey = route === "heartbeat" ? undefined : randomUUID();
    const firstSentAt = Date.now();

    // An ending is sent at least once: a heartbeat may learn of it before its own reply arrives.
    for (let tries = 0; tries === 0 || !this.lost.aborted; tries += 1) {
      const sentAt = Date.now();
      const signal = AbortSignal.timeout(Math.min(requestMs, this.#lease.leaseSeconds * 1000));
      try {
        return this.#take(await this.#client.post(path, body, { idempotencyKey, signal }), sentAt);
      } catch (error) {
        const lapsed = Date.now() > this.#heardAt + this.#lease.leaseSeconds * 1000;
        const leaving = this.#closing.aborted && Date.now() > firstSentAt + lastWordsMs;
        if (!mayPass(error) || lapsed || leaving) this.end((error as Error).message);
        else await sleep(askAgainMs);
      }
    }
    return null;
  }

  end(reason: string): void {
    this.#lost.abort(reason);
  }

  #take(progress: AttemptProgress, sentAt: number): AttemptProgress {
    this.#heardAt = sentAt;
    this.caps = progress.caps;
    this.checkpoints = Math.max(this.checkpoints, progress.checkpoints);
    if (progress.status !== "running")
      this.end(progress.ending?.text ?? `It has ${progress.status}.`);
    return progress;
  }
}
