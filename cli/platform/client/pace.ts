import { Readable } from "node:stream";
import { backoffMs } from "../../../core/platform/time.ts";

const requestsAtOnce = 4;
const firstGlanceMs = 25;

/** Gives the results in order, and works a few ahead, so that they do not each wait out a round trip. */
export function ahead<Input, Output>(
  inputs: Iterable<Input> | AsyncIterable<Input>,
  work: (input: Input) => Promise<Output>,
): AsyncIterable<Output> {
  return Readable.from(inputs).map(work, { concurrency: requestsAtOnce });
}

/** The pause before looking again, after `earlier` looks. Most of what a verb waits for is soon done. */
export function glanceMs(earlier: number, longestMs: number): number {
  return backoffMs(earlier, { firstMs: firstGlanceMs, growth: 1.5, longestMs });
}
