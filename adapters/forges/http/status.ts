import {
  type ForgeFailure,
  type ForgeFailureKind,
  forgeFailure,
} from "../../../core/forges/failure.ts";
import { hourMs, minuteMs } from "../../../core/platform/time.ts";

function statedWaitMs(headers: Headers, now: number): number {
  const after = headers.get("retry-after");
  if (after) return /^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - now;

  const spent = headers.get("x-ratelimit-remaining") === "0";
  const reset = spent ? headers.get("x-ratelimit-reset") : headers.get("ratelimit-reset");
  return reset ? Number(reset) * 1000 - now : Number.NaN;
}

/** A forge that names no time is left alone for a minute, and none holds us for over an hour. */
function waitMs(headers: Headers, now: number): number {
  const stated = statedWaitMs(headers, now);
  return Number.isNaN(stated) ? minuteMs : Math.min(Math.max(stated, 1000), hourMs);
}

/** GitHub answers its limits with 403 as well as 429, and a content limit with 422. */
function isRateLimit({ status, headers }: Response, message: string): boolean {
  if (status === 422) return /submitted too quickly/i.test(message);
  if (status !== 403) return status === 429;
  const spent = headers.get("x-ratelimit-remaining") === "0";
  return spent || headers.has("retry-after") || /rate limit|abuse detection/i.test(message);
}

const kindsByStatus: Record<number, ForgeFailureKind> = {
  401: "revoked",
  403: "forbidden",
  404: "not_found",
  408: "unknown",
  410: "not_found",
  413: "too_large",
};

/** The forge's own words, if it answered in JSON. A proxy's page of HTML says nothing of use. */
export function messageIn(body: string): string {
  try {
    const { message, errors, error, error_description } = JSON.parse(body);
    return [message, errors, error_description ?? error]
      .filter(Boolean)
      .map((part) => (typeof part === "string" ? part : JSON.stringify(part)))
      .join(" ");
  } catch {
    return "";
  }
}

export function failureOf(
  request: string,
  response: Response,
  message: string,
  now: number,
  permissionsHeader?: string,
): ForgeFailure {
  const { status, headers } = response;
  const needs = status === 403 && permissionsHeader && headers.get(permissionsHeader);
  const said = [message.slice(0, 300), needs && `(needs ${needs})`].filter(Boolean).join(" ");
  const detail = `${request} was answered ${status}${said ? `: ${said}` : "."}`;

  if (isRateLimit(response, message)) {
    return forgeFailure("rate_limited", detail, status, waitMs(headers, now));
  }
  const kind = kindsByStatus[status] ?? (status >= 400 && status < 500 ? "refused" : "unknown");
  return forgeFailure(kind, detail, status);
}
