/** Why a request was turned down, in the terms that decide its HTTP status. */
export type RefusalKind =
  | "invalid"
  | "unauthenticated"
  | "forbidden"
  | "not_found"
  | "conflict"
  | "gone"
  | "too_large"
  | "unprocessable"
  | "rate_limited"
  | "upstream"
  | "unavailable";

/** An expected "no". It is plain data, so it crosses RPC whole; an exception means a bug or an outage. */
export interface Refusal {
  refused: RefusalKind;
  code: string;
  detail: string;
  /** The offending values, added to the problem document as members of their own. */
  facts: Record<string, unknown>;
}

export function refuse(
  kind: RefusalKind,
  code: string,
  detail: string,
  facts: Record<string, unknown> = {},
): Refusal {
  return { refused: kind, code, detail, facts };
}

export function notFound(thing: string, name: string): Refusal {
  return refuse("not_found", `${thing.replaceAll(" ", "_")}_not_found`, `No ${thing} "${name}".`);
}

export function isRefusal(value: unknown): value is Refusal {
  return typeof value === "object" && value !== null && "refused" in value && "facts" in value;
}
