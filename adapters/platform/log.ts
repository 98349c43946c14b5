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
