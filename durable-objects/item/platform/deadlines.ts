import { type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import type { TaskOrder, TaskType } from "../../../core/platform/task.ts";
import { backoffMs } from "../../../core/platform/time.ts";
import type { Step } from "./kind.ts";

/** The first of some deadlines, or null if none is set. */
export function earliest(...moments: (number | null | undefined)[]): number | null {
  const first = Math.min(...moments.map((moment) => moment ?? Infinity));
  return first === Infinity ? null : first;
}

export function isDue(moment: number | null | undefined, now: number): boolean {
  return (moment ?? Infinity) <= now;
}

type Resending = Parameters<typeof backoffMs>[1];

/**
 * Sends a task that is repeated until its item hears the answer. It returns when to send it again,
 * given how often it has gone before, and the kind keeps that moment among its deadlines.
 */
export function untilAnswered<Payload>(
  type: TaskType<Payload>,
  resending: Resending,
): (step: Step<unknown>, order: TaskOrder<Payload>, earlierSends?: number) => number {
  return (step, order, earlierSends = 0) => {
    step.dispatch(type, order);
    return step.now + backoffMs(earlierSends, resending);
  };
}

interface LeaseTerms<Given, Name, Run> {
  /** What a run is told once it has lost the lease. */
  lost: string;
  /** The run of that name that may report now, whatever its epoch. */
  runOf(step: Given, name: Name): Run | null | undefined;
  /** Moves the run's deadline on. Absent where each task of a run renews by itself. */
  renew?(step: Given, run: Run): void;
}

/** A run's hold on its item. Only the present epoch is heard, and being heard renews it. */
export class Lease<Given, Name extends { epoch: number }, Run extends { epoch: number }> {
  readonly stale: Refusal;
  readonly #terms: LeaseTerms<Given, Name, Run>;

  constructor(terms: LeaseTerms<Given, Name, Run>) {
    this.#terms = terms;
    this.stale = refuse("conflict", "stale_epoch", terms.lost);
  }

  /** Wraps a command so that it runs only for the holder, and only while `expected` of it. */
  fenced<Input extends Name, Reply>(
    command: (step: Given, run: Run, input: Input) => Reply | Promise<Reply>,
    expected: (run: Run) => boolean = () => true,
  ): (step: Given, input: Input) => Promise<Reply | Refusal> {
    return async (step, input) => {
      const run = this.#terms.runOf(step, input);
      if (run?.epoch !== input.epoch || !expected(run)) return this.stale;

      this.#terms.renew?.(step, run);
      return command(step, run, input);
    };
  }
}
