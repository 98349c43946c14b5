import type { Allowance, AllowanceKind } from "../../core/models/pool/allowance.ts";
import type { StopReason } from "../../core/models/pool/stop.ts";
import { fieldsOf, listOf } from "../../core/models/reply.ts";
import { dayMs, hourMs, minuteMs } from "../../core/platform/time.ts";

/** What a provider's error means for the call. */
export type ErrorKind = "limited" | "overloaded" | "context_too_long" | "rejected" | StopReason;

export interface ProviderError {
  /** Null for an error inside a stream that names none. */
  status: number | null;
  /** Every code and type that it names. */
  codes: string[];
  message: string;
}

const quotaCodes = [
  "insufficient_quota",
  "credit_balance_exhausted",
  "organization_spend_limit_exceeded",
  "project_spend_limit_exceeded",
  "organization_usage_limit_exceeded",
  "enforced_spend_limit_reached",
  "billing_error",
  "3036",
];
/** Anthropic gives these a 400 with no code of their own. In a 429, prose is never trusted. */
const quotaProse = /credit balance is too low|reached your specified .{0,40}usage limits/i;
const contextCodes = ["context_length_exceeded", "exceed_context_size_error", "request_too_large"];
const contextProse =
  /prompt is too long|context (length|window|size|limit)|maximum model length|too many tokens/i;
/** Gemini refuses a key with a 400, and its OpenAI-compatible route may leave the code out. */
const keyProse = /API key (?:not valid|expired)|pass a valid API key/i;
const statusOfCode: Record<string, number> = {
  rate_limit_error: 429,
  rate_limit_exceeded: 429,
  overloaded_error: 529,
  server_is_overloaded: 503,
};

/** Reads the shapes in which OpenAI, Anthropic, OpenRouter, Workers AI and local servers fail. */
export function readError(status: number | null, body: unknown): ProviderError {
  const outer = fieldsOf(Array.isArray(body) ? body[0] : body);
  const inner = outer.error ?? (Array.isArray(outer.errors) ? outer.errors[0] : body);
  const { code, type, details, message, detail } = fieldsOf(inner);
  const reasons = listOf(details).map((each) => fieldsOf(each).error_code ?? fieldsOf(each).reason);
  const codes = [code, type, ...reasons].filter(Boolean).map(String);
  const named = codes.map((each) => statusOfCode[each] ?? Number(each));
  const text = [inner, message, detail].find((each) => typeof each === "string");
  return {
    status: status ?? named.find((each) => each >= 400 && each < 600) ?? null,
    codes,
    message: text ?? "",
  };
}

export function kindOf({ status, codes, message }: ProviderError, toldToRetry: boolean): ErrorKind {
  const names = (known: string[]): boolean => codes.some((code) => known.includes(code));
  if (names(quotaCodes) || (status === 400 && quotaProse.test(message))) return "quota";
  if (names(["API_KEY_INVALID"]) || (status === 400 && keyProse.test(message)))
    return "misconfigured";
  if (status === 402) return toldToRetry ? "limited" : "quota";
  // OpenAI's answer to one call that is larger than a whole minute's tokens. Waiting never helps.
  if (status === 429) return /^request too large/i.test(message) ? "context_too_long" : "limited";
  if (status === 503 || status === 529) return "overloaded";
  if (status === 413 || names(contextCodes) || contextProse.test(message))
    return "context_too_long";
  if (status === null || status >= 500 || status === 408 || status === 409) return "outage";
  // OpenRouter refuses one prompt with a 403, which must not stop every other.
  if (status === 403 && /moderation|flagged/i.test(message)) return "rejected";
  const wrongSetting = status < 400 || [401, 403, 404, 405].includes(status);
  return wrongSetting || names(["model_not_found"]) ? "misconfigured" : "rejected";
}

const unitMs: Record<string, number> = { ms: 1, s: 1000, m: minuteMs, h: hourMs };

/** The wait that a header names: plain seconds, a duration such as `6m0s`, or a date. */
function waitMs(text: string | null, now: number): number | null {
  if (!text) return null;
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text) * 1000;
  if (/^(\d+(\.\d+)?(ms|s|m|h))+$/.test(text)) {
    const parts = [...text.matchAll(/(?<![\d.])([\d.]+)([a-z]+)/g)];
    return parts.reduce((sum, [, size, unit = ""]) => sum + Number(size) * (unitMs[unit] ?? 0), 0);
  }
  const date = /\d:\d/.test(text) ? Date.parse(text) : Number.NaN;
  return Number.isNaN(date) ? null : Math.max(0, date - now);
}

/** No provider's limits run longer than a day, so a longer wait is a header misread or miswritten. */
const longestWaitMs = dayMs;

export function retryAfterMs(headers: Headers, now: number): number | null {
  const precise = headers.get("retry-after-ms");
  const wait = waitMs(precise && `${precise}ms`, now) ?? waitMs(headers.get("retry-after"), now);
  return wait === null || wait > longestWaitMs ? null : wait;
}

type HeaderName = (field: "limit" | "remaining" | "reset") => string;

const allowanceHeaders: [AllowanceKind, HeaderName][] = [
  ["requests", (field) => `x-ratelimit-${field}-requests`],
  ["tokens", (field) => `x-ratelimit-${field}-tokens`],
  ["requests", (field) => `anthropic-ratelimit-requests-${field}`],
  ["tokens", (field) => `anthropic-ratelimit-tokens-${field}`],
  ["input_tokens", (field) => `anthropic-ratelimit-input-tokens-${field}`],
  ["output_tokens", (field) => `anthropic-ratelimit-output-tokens-${field}`],
];

/** The rate limits that a reply's headers tell. With no reset given, a limit is for a minute. */
export function allowancesIn(headers: Headers, now: number): Allowance[] {
  return allowanceHeaders.flatMap(([kind, name]) => {
    const limit = Number(headers.get(name("limit")) ?? Number.NaN);
    const remaining = Number(headers.get(name("remaining")) ?? Number.NaN);
    if (!(limit > 0 && remaining >= 0 && remaining <= limit)) return [];

    const resetMs = waitMs(headers.get(name("reset")), now) ?? 60_000 * (1 - remaining / limit);
    if (resetMs > longestWaitMs) return [];
    return [{ kind, limit, remaining, readAt: now, fullAt: now + resetMs }];
  });
}
