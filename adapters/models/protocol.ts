import type { Answer, Prompt, ToolCall } from "../../core/models/call.ts";
import type { Tokens } from "../../core/models/usage.ts";

export interface Endpoint {
  baseUrl: string;
  apiKey: string | null;
  model: string;
}

/** An answer, as far as its stream has come. */
export interface Draft {
  text: string;
  /** By the index that the stream gives each. */
  toolCalls: Map<number, ToolCall>;
  /** Whether the model has written anything, its reasoning included. */
  begun: boolean;
  /** Null until the stream says why the model stopped. */
  finish: Answer["status"] | null;
  tokens: Partial<Tokens>;
  /** An error that the stream carried, in the provider's own shape. */
  error: unknown;
}

export function newDraft(): Draft {
  return { text: "", toolCalls: new Map(), begun: false, finish: null, tokens: {}, error: null };
}

/** What differs between one family of providers and another. */
export interface Dialect {
  request(
    endpoint: Endpoint,
    prompt: Prompt,
  ): { url: string; headers: Record<string, string>; body: Record<string, unknown> };
  /** Folds one event into the draft, and returns the text that it adds. */
  absorb(draft: Draft, event: unknown): string;
  /** Learns from a rejected body. True if `request` will now leave out what was complained of. */
  adapt?(endpoint: Endpoint, body: Record<string, unknown>, complaint: string): boolean;
}

/** A count from a provider, if it is one. */
export function count(value: unknown): number | undefined {
  return Number.isSafeInteger(value) && Number(value) >= 0 ? Number(value) : undefined;
}
