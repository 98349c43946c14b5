import type { Purpose, Tier } from "./model.ts";
import type { Band } from "./pool/statistics.ts";
import type { Usage } from "./usage.ts";

export interface Tool {
  name: string;
  description: string;
  /** A JSON Schema with an object at its root. */
  parameters: Record<string, unknown>;
}

export interface ToolCall {
  id: string;
  name: string;
  /** As the model wrote it: meant to be JSON, and not checked. */
  arguments: string;
}

/** Neighbouring user messages are sent as one, so a shared prefix can be a message of its own. */
export type Message = (
  | { role: "user"; text: string }
  | { role: "assistant"; text: string; toolCalls?: ToolCall[] }
  | { role: "tool"; toolCallId: string; text: string }
) & {
  /** Marks the end of a prefix that other calls share, for the provider's cache. */
  cache?: boolean;
};

export interface Prompt {
  system: string;
  messages: Message[];
  tools?: Tool[];
  /** Lowered to the model's own maximum. */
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
  /** Given each piece of the answer once. A call that has passed text on is never sent again. */
  onText?(text: string): void;
  /** Told why the call waits, and null once it is under way. */
  onWaiting?(reason: WaitingFor | null): void;
}

export interface Answer {
  /** `truncated` ran into `maxOutputTokens`, and `declined` into the provider's filter. */
  status: "answered" | "truncated" | "declined";
  text: string;
  toolCalls: ToolCall[];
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
