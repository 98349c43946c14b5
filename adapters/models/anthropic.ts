import type { Answer, Message } from "../../core/models/call.ts";
import { count, type Dialect, type Draft } from "./protocol.ts";

interface MeteredUsage {
  input_tokens?: number | null;
  cache_read_input_tokens?: number | null;
  cache_creation_input_tokens?: number | null;
  output_tokens?: number;
}

interface Event {
  type?: string;
  error?: unknown;
  index?: number;
  message?: { usage?: MeteredUsage };
  content_block?: { type: string; name: string };
  delta?: { text?: string; thinking?: string; partial_json?: string; stop_reason?: string | null };
  usage?: MeteredUsage;
}

type Block = Record<string, unknown>;

const finishes: Record<string, Answer["status"]> = {
  max_tokens: "truncated",
  model_context_window_exceeded: "truncated",
  refusal: "declined",
};

/** The API takes four marks, and the system prompt has one. */
const markedMessagesAtMost = 3;
const cacheMark = { cache_control: { type: "ephemeral" } };

function turnsOf(messages: Message[]): { role: string; content: Block[] }[] {
  const marked = messages.filter(({ cache }) => cache).slice(-markedMessagesAtMost);
  const turns: { role: string; content: Block[] }[] = [];
  for (const message of messages) {
    const { role, text } = message;
    const content: Block[] = text.trim() ? [{ type: "text", text }] : [];
    if (marked.includes(message)) Object.assign(content.at(-1) ?? {}, cacheMark);

    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length > 0) turns.push({ role, content });
  }
  return turns;
}

/** Anthropic's `input_tokens` leaves out what the cache served or stored. Ours includes it. */
function absorbInput({ tokens }: Draft, usage: MeteredUsage | undefined): void {
  const fresh = count(usage?.input_tokens);
  if (fresh === undefined) return;

  tokens.cachedTokens = count(usage?.cache_read_input_tokens) ?? tokens.cachedTokens ?? 0;
  tokens.cacheWriteTokens =
    count(usage?.cache_creation_input_tokens) ?? tokens.cacheWriteTokens ?? 0;
  tokens.inputTokens = fresh + tokens.cachedTokens + tokens.cacheWriteTokens;
}

export const anthropic: Dialect = {
  root: ({ baseUrl }) => `${baseUrl.replace(/\/v1$/, "")}/v1`,
  route: "/messages",
  headers: ({ apiKey }) => ({
    "anthropic-version": "2023-06-01",
    ...(apiKey && { "x-api-key": apiKey }),
  }),

  body({ model, effort }, { system, messages, schema, maxOutputTokens }) {
    const format = schema && { type: "json_schema", schema };
    return {
      model,
      system: system.trim() ? [{ type: "text", text: system, ...cacheMark }] : undefined,
      messages: turnsOf(messages),
      max_tokens: maxOutputTokens,
      output_config: effort || format ? { effort: effort ?? undefined, format } : undefined,
      stream: true,
    };
  },

  absorb(draft, event) {
    const { type, error, index = 0, message, content_block: block, delta, usage } = event as Event;
    draft.error ??= error;
    draft.begun ||= type === "content_block_delta" || type === "message_delta";
    absorbInput(draft, message?.usage ?? usage);

    if (block?.type === "tool_use") {
      draft.toolCalls.set(index, { name: block.name, arguments: "" });
    }
    const call = draft.toolCalls.get(index);
    if (call) call.arguments += delta?.partial_json ?? "";

    draft.thoughtLength += delta?.thinking?.length ?? 0;
    if (type === "message_delta") draft.tokens.outputTokens = count(usage?.output_tokens);
    if (delta?.stop_reason) draft.finish = finishes[delta.stop_reason] ?? "answered";
    if (type === "message_stop" && draft.begun) draft.finish ??= "answered";
    return delta?.text ?? "";
  },
};
