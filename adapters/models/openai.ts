import type { Answer, Message, Prompt } from "../../core/models/call.ts";
import { sha256 } from "../../core/platform/digest.ts";
import { count, type Dialect, type Draft, type Endpoint } from "./protocol.ts";

interface Delta {
  content?: string | null;
  refusal?: string | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  tool_calls?: { index?: number; id?: string; function?: { name?: string; arguments?: string } }[];
}

interface Chunk {
  error?: unknown;
  /** A server that ignores `stream` sends its whole `message` in one piece. */
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null; error?: unknown }[];
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  } | null;
}

const finishes: Record<string, Answer["status"]> = {
  length: "truncated",
  model_length: "truncated",
  content_filter: "declined",
};
const failedFinishes = ["error", "abort", "insufficient_system_resource"];

/**
 * Fields that most servers need and some refuse, by what the refusal says. OpenAI's newer models
 * refuse `max_tokens`, and many other servers ignore its successor.
 */
const disputedFields = {
  max_tokens: "'max_completion_tokens' instead",
  stream_options: "stream_options",
};
const refusedFields = new Set<string>();
const nameOf = ({ baseUrl, model }: Endpoint, field: string): string =>
  `${baseUrl} ${model} ${field}`;
const isOpenAi = ({ baseUrl }: Endpoint): boolean => baseUrl.startsWith("https://api.openai.com/");

function wordMessage(message: Message): Record<string, unknown> {
  const { role, text: content } = message;
  if (message.role === "tool") return { role, content, tool_call_id: message.toolCallId };
  if (message.role === "user" || !message.toolCalls?.length) return { role, content };

  const calls = message.toolCalls.map(({ id, ...call }) => ({
    id,
    type: "function",
    function: call,
  }));
  return { role, content: content || null, tool_calls: calls };
}

/** Many chat templates insist that turns alternate. */
function joinUserTurns(messages: Message[]): Message[] {
  const turns: Message[] = [];
  for (const message of messages) {
    const last = turns.at(-1);
    if (last?.role === "user" && message.role === "user") last.text += `\n\n${message.text}`;
    else turns.push({ ...message });
  }
  return turns;
}

/** Sends calls that share a prefix to the machine that has it cached. */
function cacheKey({ system, messages }: Prompt): string {
  const shared = messages.slice(0, messages.findIndex(({ cache }) => cache) + 1);
  return sha256([system, ...shared.map(({ text }) => text)].join("\n")).slice(0, 32);
}

function absorbToolCalls({ toolCalls }: Draft, pieces: NonNullable<Delta["tool_calls"]>): void {
  for (const { index, id, function: piece } of pieces) {
    // Some servers send each call whole, with no index or always the same one.
    const given = index ?? Math.max(0, toolCalls.size - 1);
    const earlier = toolCalls.get(given);
    const another = earlier && piece?.name && (id ? id !== earlier.id : index === undefined);
    const at = another ? toolCalls.size : given;
    const call = toolCalls.get(at) ?? { id: id || `call_${at}`, name: "", arguments: "" };
    call.name ||= piece?.name ?? "";
    call.arguments += piece?.arguments ?? "";
    toolCalls.set(at, call);
  }
}

export const openai: Dialect = {
  request(endpoint, prompt) {
    const { baseUrl, apiKey, model } = endpoint;
    const refuses = (field: string): boolean => refusedFields.has(nameOf(endpoint, field));
    const newer = isOpenAi(endpoint) || refuses("max_tokens");
    const system = prompt.system ? [{ role: "system", content: prompt.system }] : [];
    const tools = prompt.tools?.map((tool) => ({ type: "function", function: tool }));
    return {
      url: `${baseUrl}/chat/completions`,
      headers: { ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
      body: {
        model,
        messages: [...system, ...joinUserTurns(prompt.messages).map(wordMessage)],
        tools: tools?.length ? tools : undefined,
        [newer ? "max_completion_tokens" : "max_tokens"]: prompt.maxOutputTokens,
        prompt_cache_key: isOpenAi(endpoint) ? cacheKey(prompt) : undefined,
        stream: true,
        stream_options: refuses("stream_options") ? undefined : { include_usage: true },
      },
    };
  },

  absorb(draft, event) {
    const { error, choices, usage } = event as Chunk;
    const choice = choices?.[0];
    const delta = choice?.delta ?? choice?.message ?? {};
    const reason = choice?.finish_reason;
    const failed = reason && failedFinishes.includes(reason);
    draft.error ??= error ?? choice?.error ?? (failed ? `The model stopped: ${reason}.` : null);

    if (usage) {
      draft.tokens = {
        inputTokens: count(usage.prompt_tokens),
        cachedTokens: count(usage.prompt_tokens_details?.cached_tokens),
        cacheWriteTokens: count(usage.prompt_tokens_details?.cache_write_tokens),
        outputTokens: count(usage.completion_tokens),
      };
    }
    if (delta.refusal) draft.finish = "declined";
    if (reason) draft.finish ??= finishes[reason] ?? "answered";
    absorbToolCalls(draft, delta.tool_calls ?? []);

    const text = typeof delta.content === "string" ? delta.content : "";
    const reasoning = delta.reasoning || delta.reasoning_content;
    draft.begun ||= Boolean(text || reasoning || draft.toolCalls.size > 0 || (reason && !failed));
    return text;
  },

  adapt(endpoint, body, complaint) {
    const [field] =
      Object.entries(disputedFields).find(
        ([name, sign]) => body[name] && complaint.includes(sign),
      ) ?? [];
    if (field) refusedFields.add(nameOf(endpoint, field));
    return field !== undefined;
  },
};
