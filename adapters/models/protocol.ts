import type { Answer, Prompt } from "../../core/models/call.ts";
import type { Effort } from "../../core/models/model.ts";
import type { NativeCall } from "../../core/models/tools.ts";
import type { Tokens } from "../../core/models/usage.ts";

export interface Endpoint {
  baseUrl: string;
  apiKey: string | null;
  model: string;
  effort?: Effort | null;
}

/** An answer, as far as its stream has come. */
export interface Draft {
  text: string;
  /** The length of the reasoning that came apart from the text. */
  thoughtLength: number;
  /** By the index that the stream gives each. */
  toolCalls: Map<number, NativeCall & { id?: string }>;
  /** Whether the model has written anything, its reasoning included. */
  begun: boolean;
  /** Null until the stream says why the model stopped. */
  finish: Answer["status"] | null;
  tokens: Partial<Tokens>;
  /** An error that the stream carried, in the provider's own shape. */
  error: unknown;
}

export function newDraft(): Draft {
  return {
    text: "",
    thoughtLength: 0,
    toolCalls: new Map(),
    begun: false,
    finish: null,
    tokens: {},
    error: null,
  };
}

/** How a request is changed for a server that refuses the usual one. */
export interface Concessions {
  /** OpenAI's newer models refuse `max_tokens`, and many other servers ignore its successor. */
  newerLimitField?: boolean;
  noStreamOptions?: boolean;
  noSchema?: boolean;
  mostOutputTokens?: number;
}

/** What differs between one family of providers and another. */
export interface Dialect {
  /** The address that the protocol's routes are below. */
  root(endpoint: Endpoint): string;
  route: string;
  headers(endpoint: Endpoint): Record<string, string>;
  body(endpoint: Endpoint, prompt: Prompt, concessions: Concessions): Record<string, unknown>;
  /** Folds one event into the draft, and returns the text that it adds. */
  absorb(draft: Draft, event: unknown): string;
}

/** A count from a provider, if it is one. */
export function count(value: unknown): number | undefined {
  return Number.isSafeInteger(value) && Number(value) >= 0 ? Number(value) : undefined;
}
