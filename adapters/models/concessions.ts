import type { Prompt } from "../../core/models/call.ts";
import { digestOf } from "../../core/platform/digest.ts";
import { hourMs } from "../../core/platform/time.ts";
import type { Concessions, Endpoint } from "./protocol.ts";

/** Models that predate reasoning take this, or half of it. */
const modestRoom = 8192;
const smallestRoom = 256;

/** The longest answer that a complaint allows, if it is about that and allows less than was asked. */
function roomAllowed(complaint: string, asked: number): number | undefined {
  const fits = (room: number): boolean => room >= smallestRoom && room < asked;
  // OpenAI counts the room against a minute's tokens, and refuses a call that is larger than those.
  if (/^request too large/i.test(complaint)) {
    const [, limit, requested] = complaint.match(/Limit (\d{1,9}), Requested (\d{1,9})/) ?? [];
    const left = asked - (Number(requested) - Number(limit));
    return [Math.max(left || 0, modestRoom)].find(fits);
  }

  const named = /max_?(?:completion_|output_?|new_)?tokens/i.test(complaint);
  const numbers = complaint.match(/\d+/g)?.map(Number) ?? [];
  if (!named && !numbers.includes(asked)) return undefined;

  const [, context] = complaint.match(/context (?:length|window|size)\D{1,20}(\d{4,9})/i) ?? [];
  if (context) return [Math.floor(Number(context) / 4)].find(fits);
  return [Math.max(0, ...numbers.filter(fits)), modestRoom, modestRoom / 2].find(fits);
}

/** The next thing to give up after a request was refused for its form. Null if nothing would help. */
export function concede(
  made: Concessions,
  { schema, maxOutputTokens }: Prompt,
  complaint: string,
  aboutSize: boolean,
): Concessions | null {
  if (!made.newerLimitField && complaint.includes("'max_completion_tokens' instead")) {
    return { ...made, newerLimitField: true };
  }
  if (!made.noStreamOptions && complaint.includes("stream_options")) {
    return { ...made, noStreamOptions: true };
  }
  const mostOutputTokens = roomAllowed(complaint, maxOutputTokens);
  if (mostOutputTokens) return { ...made, mostOutputTokens };

  // Servers refuse a schema in too many ways to list, and a refused request costs nothing.
  return schema && !aboutSize ? { ...made, noSchema: true } : null;
}

export function conceded(prompt: Prompt, { noSchema, mostOutputTokens }: Concessions): Prompt {
  return {
    ...prompt,
    schema: noSchema ? undefined : prompt.schema,
    maxOutputTokens: Math.min(prompt.maxOutputTokens, mostOutputTokens ?? Infinity),
  };
}

/** Only a hint, so memory is enough. It lapses, since a server can be upgraded. */
const accepted = new Map<string, { made: Concessions; until: number }>();

const keyOf = ({ baseUrl, model, apiKey }: Endpoint): string => digestOf([baseUrl, model, apiKey]);

export function concessionsTo(endpoint: Endpoint): Concessions {
  const known = accepted.get(keyOf(endpoint));
  return known && known.until > Date.now() ? known.made : {};
}

/** Call it only once the server has taken the changed request, which shows that the change helped. */
export function rememberConcessions(endpoint: Endpoint, made: Concessions): void {
  accepted.set(keyOf(endpoint), { made, until: Date.now() + hourMs });
}
