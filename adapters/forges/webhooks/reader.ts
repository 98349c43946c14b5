import type * as z from "zod";
import type {
  Delivery,
  HeaderSource,
  Reading,
  WebhookReader,
} from "../../../core/forges/webhooks.ts";
import {
  isRefusal,
  parseInput,
  parseJson,
  type Refusal,
  refuse,
} from "../../../core/platform/api/refusal.ts";
import { hexSignatures } from "./signatures.ts";

/** Who Assay is on the forge, as far as is known. */
export interface OwnIdentity {
  accountId: string | null;
  appId: string | null;
}

export type EventReader = (payload: unknown, own: OwnIdentity) => Reading | Refusal;

export function reading<Payload>(
  shape: z.ZodType<Payload>,
  read: (payload: Payload, own: OwnIdentity) => Reading,
): EventReader {
  return (payload, own) => {
    const parsed = parseInput(shape, payload);
    return isRefusal(parsed) ? parsed : read(parsed.value, own);
  };
}

const decoder = new TextDecoder();

/** A form is known by its first bytes, since senders label JSON as one too. */
export function payloadOf(body: Uint8Array): { value: Record<string, unknown> } | Refusal {
  const text = decoder.decode(body);
  const json = text.startsWith("payload=")
    ? parseJson(new URLSearchParams(text).get("payload") ?? "", "payload")
    : parseJson(text);
  if (isRefusal(json)) return json;

  const { value } = json;
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
  return isObject ? { value: value as Record<string, unknown> } : malformed("body", "is no object");
}

export function malformed(field: string, message: string): Refusal {
  return refuse("invalid", "invalid_request", `${field}: ${message}`, {
    errors: [{ field, message }],
  });
}

/** Readers by `event.action`, or by `event` for all of its actions. */
export function dispatcher(
  readers: Record<string, EventReader>,
): (
  heading: { id: string | null; event: string; action: unknown },
  payload: unknown,
  own: OwnIdentity,
) => Delivery | Refusal {
  const table = new Map(Object.entries(readers));
  const usedEvents = new Set([...table.keys()].map((name) => name.split(".")[0]));

  return ({ id, event, action }, payload, own) => {
    const name = (typeof action === "string" ? `${event}.${action}` : event).slice(0, 100);
    const reader = table.get(name) ?? table.get(event);
    const reason = usedEvents.has(event) ? "action_not_used" : "event_not_used";
    const read = reader?.(payload, own) ?? { outcome: "unused", reason };
    return isRefusal(read) ? read : { ...read, id: id?.slice(0, 100) ?? null, name };
  };
}

/** For a forge that signs with a hex HMAC, and names its events in the header `X-BRAND-Event`. */
export function signedWebhooks(
  {
    brand,
    signatureIn,
  }: { brand: string; signatureIn(headers: HeaderSource): string | null | undefined },
  dispatch: ReturnType<typeof dispatcher>,
): (secret: string, own: OwnIdentity) => WebhookReader {
  return (secret, own) => {
    const signs = hexSignatures(secret);
    return {
      verify: (headers, body) => signs(signatureIn(headers), body),
      read(headers, body) {
        const payload = payloadOf(body);
        if (isRefusal(payload)) return payload;
        const event = headers.get(`X-${brand}-Event`);
        if (!event) return malformed(`X-${brand}-Event`, "this header is missing");

        const id = headers.get(`X-${brand}-Delivery`);
        return dispatch({ id, event, action: payload.value.action }, payload.value, own);
      },
    };
  };
}

/** The same reader for several actions of one event. */
export function onActions(
  event: string,
  actions: string[],
  reader: EventReader,
): Record<string, EventReader> {
  return Object.fromEntries(actions.map((action) => [`${event}.${action}`, reader]));
}
