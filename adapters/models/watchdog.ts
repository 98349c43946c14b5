import { modelLimits } from "../../core/limits/models.ts";

const checkEveryMs = 10_000;

/** Aborts a call that is cancelled, never starts, falls silent or never ends. */
export class Watchdog {
  readonly signal: AbortSignal;
  /** Why it gave up on the provider, if it did. */
  complaint: string | null = null;
  readonly #startedAt = Date.now();
  readonly #timer: ReturnType<typeof setInterval>;
  #heardAt: number | null = null;

  constructor(cancelled?: AbortSignal) {
    const overdue = new AbortController();
    this.signal = cancelled ? AbortSignal.any([cancelled, overdue.signal]) : overdue.signal;
    this.#timer = setInterval(() => {
      this.complaint = this.#overdue(Date.now());
      if (this.complaint) overdue.abort();
    }, checkEveryMs);
  }

  heard(): void {
    this.#heardAt = Date.now();
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #overdue(now: number): string | null {
    const { firstTokenMs, silenceMs, callMs } = modelLimits;
    const minutes = (ms: number): string => `${ms / 60_000} minutes`;
    if (now - this.#startedAt > callMs) return `The answer took over ${minutes(callMs)}.`;
    if (this.#heardAt !== null) {
      return now - this.#heardAt > silenceMs ? `Nothing came for ${minutes(silenceMs)}.` : null;
    }
    const late = now - this.#startedAt > firstTokenMs;
    return late ? `No first token came in ${minutes(firstTokenMs)}.` : null;
  }
}
