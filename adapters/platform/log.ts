import { DrizzleQueryError } from "drizzle-orm";

type LogFields = Record<string, string | number | boolean | null | undefined>;

/** One JSON line. Fields are ids, codes and counts: never a body, a header or a credential. */
export function log(event: string, fields: LogFields = {}): void {
  console.log(JSON.stringify({ event, ...fields }));
}

export function logFailure(event: string, error: unknown, fields: LogFields = {}): void {
  console.error(JSON.stringify({ event, ...fields, error: describeError(error) }));
}

/** Drizzle's own message lists the query's bound values, so only its cause is told. */
export function describeError(error: unknown): string {
  if (error instanceof DrizzleQueryError) return describeError(error.cause);
  return error instanceof Error ? `${error.name}: ${error.message}` : String(error);
}

/** D1's transient errors are told apart by their words, and R2's by these codes. */
const passing =
  /Network connection lost|code was updated|transient issue|is overloaded|internal error|\((10001|10043|10058)\)/i;

/** Whether the platform failed, rather than the work: trying again later should mend it. */
export function isPlatformOutage(error: unknown): boolean {
  const flagged = error instanceof Error && ("retryable" in error || "overloaded" in error);
  return flagged || passing.test(describeError(error));
}
