import type { Purpose, Tier } from "./model.ts";
import type { Band } from "./pool/statistics.ts";
import type { Usage } from "./usage.ts";

/** Neighbouring user messages are sent as one, so a shared prefix can be a message of its own. */
export interface Message {
  role: "user" | "assistant";
  text: string;
  /** Marks the end of a prefix that other calls share, for the provider's cache. */
  cache?: boolean;
}

export interface Prompt {
  system: string;
  messages: Message[];
  /** A JSON Schema for the answer. Only some servers take one, so the prompt gives the shape too. */
  schema?: Record<string, unknown>;
  /** Reasoning included. Lowered to the model's setting, and to what its context has left. */
  maxOutputTokens: number;
}

export type WaitingFor = "capacity" | "budget";

export interface ModelCall extends Prompt {
  /** Labels the usage record. It need not be unique: every request that is sent has its own record. */
  callId: string;
  /** The review, scan or turn that pays. Usage is totalled by it. */
  subjectId: string;
  projectId: string | null;
  purpose: Purpose;
  tier?: Tier;
  band: Band;
  signal?: AbortSignal;
  /** Told of each first token, reasoning included. From then on the prefix is in the cache. */
  onStart?(): void;
  /** Given each piece of the answer. True if a person saw it: the call is then never sent again. */
  onText?(text: string): boolean;
  /** Told why the call waits, and null once it is under way. */
  onWaiting?(reason: WaitingFor | null): void;
}

export interface Answer {
  /** `truncated` ran into `maxOutputTokens`, and `declined` into the provider's filter. */
  status: "answered" | "truncated" | "declined";
  text: string;
  usage: Usage;
  /** The slug of the model that answered. */
  model: string;
}

/** Not the work's fault: ask again later, and spend none of its retries. */
export interface Delay {
  status: "budget" | "quota" | "misconfigured" | "outage";
  detail: string;
  retryAfterMs: number;
}

/** Asking again unchanged will not help, except after `broken_stream`. */
export interface Failure {
  status: "no_model" | "context_too_long" | "rejected" | "broken_stream" | "cancelled";
  detail: string;
}

export type ModelResult = Answer | Delay | Failure;

export function isAnswer(result: ModelResult): result is Answer {
  return "text" in result;
}

export function isDelay(result: ModelResult): result is Delay {
  return "retryAfterMs" in result;
}
