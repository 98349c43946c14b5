import type * as z from "zod";
import { type Refusal, refuse } from "./refusal.ts";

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
