import type { Allowance, AllowanceKind } from "../../core/pool/allowance.ts";

const unitMs: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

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
const longestWaitMs = 86_400_000;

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
