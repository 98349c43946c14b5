import { modelLimits } from "../../core/platform/limits.ts";
import { duration } from "../../core/platform/wording.ts";

const checkEveryMs = 10_000;
/** After the model has stopped, only its usage is still to come. */
const lastWordsMs = 2000;

/** Aborts a call that is cancelled, never starts, falls silent or never ends. */
export class Watchdog {
  readonly signal: AbortSignal;
  /** Why it gave up on the provider, if it did. */
  complaint: string | null = null;
  readonly #overdue = new AbortController();
  readonly #startedAt = Date.now();
  readonly #checking = setInterval(() => this.#check(), checkEveryMs);
  #closing?: ReturnType<typeof setTimeout>;
  #heardAt: number | null = null;

  constructor(cancelled?: AbortSignal) {
    this.signal = AbortSignal.any([this.#overdue.signal, ...(cancelled ? [cancelled] : [])]);
  }

  heard(finished: boolean): void {
    this.#heardAt = Date.now();
    if (finished) this.#closing ??= setTimeout(() => this.#overdue.abort(), lastWordsMs);
  }

  stop(): void {
    clearInterval(this.#checking);
    clearTimeout(this.#closing);
  }

  #check(): void {
    const { firstTokenMs, silenceMs, callMs } = modelLimits;
    const now = Date.now();
    if (now - this.#startedAt > callMs) {
      this.complaint = `The answer took over ${duration(callMs / 1000)}.`;
    } else if (this.#heardAt === null && now - this.#startedAt > firstTokenMs) {
      this.complaint = `No first token came in ${duration(firstTokenMs / 1000)}.`;
    } else if (this.#heardAt !== null && now - this.#heardAt > silenceMs) {
      this.complaint = `Nothing came for ${duration(silenceMs / 1000)}.`;
    }
    if (this.complaint) this.#overdue.abort();
  }
}
