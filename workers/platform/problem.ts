import * as z from "zod";
import type { Refusal, RefusalKind } from "../../core/platform/api/refusal.ts";

export const httpStatus = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  gone: 410,
  too_large: 413,
  unprocessable: 422,
  rate_limited: 429,
  upstream: 502,
  unavailable: 503,
} as const satisfies Record<RefusalKind, number>;

export const problem = z
  .looseObject({ title: z.string(), status: z.int(), code: z.string(), detail: z.string() })
  .meta({ id: "Problem" });

/** The one place where a refusal becomes HTTP (RFC 9457). */
export function problemResponse({ refused, code, detail, facts }: Refusal): Response {
  const status = httpStatus[refused];
  const headers = new Headers({ "content-type": "application/problem+json" });
  if (refused === "unauthenticated") headers.set("www-authenticate", "Bearer");
  if (typeof facts.retryAfterSeconds === "number") {
    headers.set("retry-after", String(Math.ceil(facts.retryAfterSeconds)));
  }

  const title = code.replaceAll("_", " ");
  const body = { ...facts, type: `urn:assay:problem:${code}`, title, status, code, detail };
  return new Response(JSON.stringify(body), { status, headers });
}
