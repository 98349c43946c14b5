import type { Answer, Message, ToolCall } from "../../core/models/call.ts";
import { parseJson } from "../../core/platform/api/refusal.ts";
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
  content_block?: { type: string; id: string; name: string };
  delta?: { text?: string; partial_json?: string; stop_reason?: string | null };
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

/** The API takes only an object here, whatever the model wrote. */
function inputOf(call: ToolCall): object {
  const json = parseJson(call.arguments);
  const input = "value" in json ? json.value : null;
  return typeof input === "object" && input !== null && !Array.isArray(input) ? input : {};
}

function blocksOf(message: Message): Block[] {
  const { text } = message;
  if (message.role === "tool") {
    return [{ type: "tool_result", tool_use_id: message.toolCallId, content: text }];
  }
  const calls = (message.role === "assistant" && message.toolCalls) || [];
  return [
    ...(text.trim() ? [{ type: "text", text }] : []),
    ...calls.map((call) => ({
      type: "tool_use",
      id: call.id,
      name: call.name,
      input: inputOf(call),
    })),
  ];
}

function turnsOf(messages: Message[]): { role: string; content: Block[] }[] {
  const marked = messages.filter(({ cache }) => cache).slice(-markedMessagesAtMost);
  const turns: { role: string; content: Block[] }[] = [];
  for (const message of messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    const content = blocksOf(message);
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
  request({ baseUrl, apiKey, model }, { system, messages, tools, maxOutputTokens }) {
    const described = tools?.map(({ parameters, ...tool }) => ({
      ...tool,
      input_schema: parameters,
    }));
    return {
      url: `${baseUrl.replace(/\/v1$/, "")}/v1/messages`,
      headers: { "anthropic-version": "2023-06-01", ...(apiKey && { "x-api-key": apiKey }) },
      body: {
        model,
        system: system.trim() ? [{ type: "text", text: system, ...cacheMark }] : undefined,
        messages: turnsOf(messages),
        tools: described?.length ? described : undefined,
        max_tokens: maxOutputTokens,
        stream: true,
      },
    };
  },

  absorb(draft, event) {
    const { type, error, index = 0, message, content_block: block, delta, usage } = event as Event;
    draft.error ??= error;
    draft.begun ||= type === "content_block_delta" || type === "message_delta";
    absorbInput(draft, message?.usage ?? usage);

    if (block?.type === "tool_use") {
      draft.toolCalls.set(index, { id: block.id, name: block.name, arguments: "" });
    }
    const call = draft.toolCalls.get(index);
    if (call) call.arguments += delta?.partial_json ?? "";

    if (type === "message_delta") draft.tokens.outputTokens = count(usage?.output_tokens);
    if (delta?.stop_reason) draft.finish = finishes[delta.stop_reason] ?? "answered";
    if (type === "message_stop" && draft.begun) draft.finish ??= "answered";
    return delta?.text ?? "";
  },
};
