import { describeError } from "./log.ts";

/** D1's transient errors are told apart by their words, and R2's by these codes. */
const passing =
  /Network connection lost|code was updated|transient issue|is overloaded|internal error|\((10001|10043|10058)\)/i;

/** Whether the platform failed, rather than the work: trying again later should mend it. */
export function isPlatformOutage(error: unknown): boolean {
  const flagged = error instanceof Error && ("retryable" in error || "overloaded" in error);
  return flagged || passing.test(describeError(error));
}
