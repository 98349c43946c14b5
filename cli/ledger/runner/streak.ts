import { backoffMs, minuteMs } from "../../../core/platform/time.ts";

const failuresThatBackOff = 2;
const pause = { firstMs: minuteMs, longestMs: 30 * minuteMs };
const rememberedAtMost = 50;

/**
 * Failures in a row that point at this machine, such as a bad key, more than at the work. The first
 * blocks its requirement. From the second on, work goes back and the runner waits.
 */
export class Streak {
  /** Passed over for now, so that one bad requirement is not mistaken for a bad machine. */
  suspects: string[] = [];
  pausedUntil = 0;
  #failures = 0;

  get backingOff(): boolean {
    return this.#failures >= failuresThatBackOff;
  }

  fail(requirementId: string, now: number): void {
    this.#failures += 1;
    if (!this.backingOff) return;

    this.pausedUntil = now + backoffMs(this.#failures - failuresThatBackOff, pause);
    this.suspects = [...new Set([...this.suspects, requirementId])].slice(-rememberedAtMost);
  }

  end(): void {
    this.#failures = 0;
    this.pausedUntil = 0;
    this.suspects = [];
  }
}
