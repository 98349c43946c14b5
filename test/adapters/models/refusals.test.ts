import { expect, test } from "vitest";
import { allowancesIn, kindOf, readError, retryAfterMs } from "../../../adapters/models/errors.ts";

test.each([
  [429, { error: { type: "insufficient_quota" } }, "quota"],
  [429, { error: { code: "project_spend_limit_exceeded" } }, "quota"],
  [429, { error: { details: { error_code: "enforced_spend_limit_reached" } } }, "quota"],
  [429, { errors: [{ code: 3036 }] }, "quota"],
  [400, { error: { message: "Your credit balance is too low to access the API." } }, "quota"],
  [402, null, "quota"],
  [429, { error: { message: "You exceeded your current quota. insufficient_quota" } }, "limited"],
  [429, [{ error: { code: 429, message: "Quota exceeded for requests a minute." } }], "limited"],
  [429, { errors: [{ code: 3040 }] }, "limited"],
  [503, { error: "server busy" }, "overloaded"],
  [529, { error: { type: "overloaded_error" } }, "overloaded"],
  [429, { error: { message: "Request too large for this model." } }, "context_too_long"],
  [400, { error: { code: "context_length_exceeded" } }, "context_too_long"],
  [400, { error: { type: "exceed_context_size_error" } }, "context_too_long"],
  [400, { message: "This model's maximum context length is 4096 tokens." }, "context_too_long"],
  [500, { error: { message: "Context size has been exceeded." } }, "context_too_long"],
  [400, [{ error: { code: 400, details: [{ reason: "API_KEY_INVALID" }] } }], "misconfigured"],
  [400, [{ error: { message: "Please pass a valid API key" } }], "misconfigured"],
  [401, null, "misconfigured"],
  [404, { error: "model not found" }, "misconfigured"],
  [400, { error: { message: "tools are not supported" } }, "rejected"],
  [403, { error: { message: "Your input was flagged by moderation." } }, "rejected"],
  [502, null, "outage"],
])("%i with %j is %s", (status, body, kind) => {
  expect(kindOf(readError(status, body), false)).toBe(kind);
});

test("a 402 that says when to retry is a limit, not the end of the money", () => {
  expect(kindOf(readError(402, null), true)).toBe("limited");
});

const now = Date.parse("2027-01-01T00:00:00Z");

test.each([
  [{ "retry-after": "2" }, 2000],
  [{ "retry-after": "0.25" }, 250],
  [{ "retry-after": "1", "retry-after-ms": "120" }, 120],
  [{ "retry-after": "Fri, 01 Jan 2027 00:00:30 GMT" }, 30_000],
  [{ "retry-after": "Thu, 31 Dec 2026 23:00:00 GMT" }, 0],
  [{ "retry-after": "-1" }, null],
  [{ "retry-after": "soon" }, null],
  [{ "retry-after": "1798761630" }, null],
])("%j is a wait of %s ms", (headers, ms) => {
  expect(retryAfterMs(new Headers(headers), now)).toBe(ms);
});

test("both vendors' allowances are read, and ones that make no sense are left out", () => {
  const headers = new Headers({
    "x-ratelimit-limit-tokens": "30000",
    "x-ratelimit-remaining-tokens": "100",
    "x-ratelimit-reset-tokens": "6m0.5s",
    "x-ratelimit-limit-requests": "-1",
    "x-ratelimit-remaining-requests": "-1",
    "anthropic-ratelimit-output-tokens-limit": "8000",
    "anthropic-ratelimit-output-tokens-remaining": "0",
    "anthropic-ratelimit-output-tokens-reset": "2027-01-01T00:00:59Z",
  });
  expect(allowancesIn(headers, now)).toEqual([
    { kind: "tokens", limit: 30_000, remaining: 100, readAt: now, fullAt: now + 360_500 },
    { kind: "output_tokens", limit: 8000, remaining: 0, readAt: now, fullAt: now + 59_000 },
  ]);
});
