import type * as z from "zod";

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

/** Refuses one field for a reason that its shape could not know. `message` is a whole sentence. */
export function refuseField(field: string, message: string, code = "invalid_request"): Refusal {
  return refuse("invalid", code, `${field}: ${message}`, { errors: [{ field, message }] });
}

export function isRefusal(value: unknown): value is Refusal {
  return typeof value === "object" && value !== null && "refused" in value && "facts" in value;
}

/** One entry of a refusal's `errors`. The rule lets a form say it again, in its own unit. */
export interface FieldError {
  field: string;
  message: string;
  rule?: string;
  /** What the rule measures or expects, such as `string` or `url`. */
  of?: string;
  limit?: number;
  inclusive?: boolean;
}

function ruleOf(issue: z.core.$ZodIssue): Partial<FieldError> {
  const rule = issue.code;
  if (rule === "too_big" || rule === "too_small") {
    const limit = Number(rule === "too_big" ? issue.maximum : issue.minimum);
    return { rule, of: issue.origin, limit, inclusive: issue.inclusive ?? true };
  }
  if (rule === "invalid_type") return { rule, of: issue.expected };
  return rule === "invalid_format" ? { rule, of: issue.format } : { rule };
}

const fieldsNamedAtMost = 10;

/** Checks input against its shape, and names each field that is wrong. */
export function parseInput<Value>(
  shape: z.ZodType<Value>,
  input: unknown,
  whole = "body",
): { value: Value } | Refusal {
  const parsed = shape.safeParse(input);
  if (parsed.success) return { value: parsed.data };

  const errors = parsed.error.issues.slice(0, fieldsNamedAtMost).map((issue) => ({
    field: issue.path.join(".") || whole,
    message: issue.message,
    ...ruleOf(issue),
  }));
  const detail = errors.map(({ field, message }) => `${field}: ${message}`).join("; ");
  return refuse("invalid", "invalid_request", detail, { errors });
}

export function parseJson(text: string, whole = "body"): { value: unknown } | Refusal {
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    // V8 quotes the text around the fault, which may be a credential.
    const position = /position \d+.*|end of JSON input/.exec(String(error))?.[0];
    const message = position ? `is not valid JSON (at ${position})` : "is not valid JSON";
    return refuse("invalid", "malformed_json", `${whole}: ${message}`, {
      errors: [{ field: whole, message }],
    });
  }
}

/** A request's idempotency key, on its way to the batch that holds the request's effect. */
export interface Receipt {
  id: string;
  workspaceId: string | null;
  requestDigest: string;
}
