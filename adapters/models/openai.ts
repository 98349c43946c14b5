import type { Answer, Message, Prompt } from "../../core/models/call.ts";
import { fieldsOf, listOf } from "../../core/models/reply.ts";
import { sha256 } from "../../core/platform/digest.ts";
import { count, type Dialect, type Draft, type Endpoint } from "./protocol.ts";

interface Delta {
  content?: unknown;
  refusal?: string | null;
  reasoning?: string | null;
  reasoning_content?: string | null;
  tool_calls?: { index?: number; id?: string; function?: { name?: string; arguments?: unknown } }[];
}

interface Chunk {
  error?: unknown;
  /** A server that ignores `stream` sends its whole `message` in one piece. */
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null; error?: unknown }[];
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    total_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  } | null;
}

const finishes: Record<string, Answer["status"]> = {
  length: "truncated",
  model_length: "truncated",
  content_filter: "declined",
};
const failedFinishes = ["error", "abort", "insufficient_system_resource"];

const isAt = ({ baseUrl }: Endpoint, host: string): boolean =>
  baseUrl.startsWith(`https://${host}/`);

/** Content is a string, or a list of parts in which reasoning has a type of its own. */
function textIn(content: unknown): string {
  const texts = listOf(content).map((part) => {
    if (typeof part !== "object") return String(part);
    const { type, text } = fieldsOf(part);
    return typeof text === "string" && !/think|reason/.test(String(type)) ? text : "";
  });
  return texts.join("");
}

/** Gemini leaves its thinking out of `completion_tokens`, and bills it all the same. */
function outputIn(usage: NonNullable<Chunk["usage"]>): number | undefined {
  const told = count(usage.completion_tokens);
  const rest = count(Number(usage.total_tokens) - Number(usage.prompt_tokens));
  return rest === undefined ? told : Math.max(rest, told ?? 0);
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
    const call = toolCalls.get(at) ?? { id, name: "", arguments: "" };
    call.name ||= piece?.name ?? "";
    const written = piece?.arguments ?? "";
    call.arguments += typeof written === "string" ? written : JSON.stringify(written);
    toolCalls.set(at, call);
  }
}

export const openai: Dialect = {
  root: ({ baseUrl }) => baseUrl,
  route: "/chat/completions",
  headers: ({ apiKey }) => ({ ...(apiKey && { authorization: `Bearer ${apiKey}` }) }),

  body(endpoint, prompt, { newerLimitField, noStreamOptions }) {
    const { model, effort } = endpoint;
    const { system, schema } = prompt;
    const atOpenAi = isAt(endpoint, "api.openai.com");
    const turns = joinUserTurns(prompt.messages).map(({ role, text }) => ({ role, content: text }));
    const reasoning = isAt(endpoint, "openrouter.ai")
      ? { reasoning: { effort } }
      : { reasoning_effort: effort };
    return {
      model,
      messages: system ? [{ role: "system", content: system }, ...turns] : turns,
      [atOpenAi || newerLimitField ? "max_completion_tokens" : "max_tokens"]:
        prompt.maxOutputTokens,
      ...(effort && reasoning),
      // Not `strict`, under which a model must write out every field that it has nothing for.
      response_format: schema && { type: "json_schema", json_schema: { name: "answer", schema } },
      prompt_cache_key: atOpenAi ? cacheKey(prompt) : undefined,
      stream: true,
      stream_options: noStreamOptions ? undefined : { include_usage: true },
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
        outputTokens: outputIn(usage),
      };
    }
    if (delta.refusal) draft.finish = "declined";
    if (reason) draft.finish ??= finishes[reason] ?? "answered";
    absorbToolCalls(draft, delta.tool_calls ?? []);

    const text = textIn(delta.content);
    const reasoning = textIn(delta.reasoning || delta.reasoning_content);
    const parts = Array.isArray(delta.content) ? delta.content.length : 0;
    draft.thoughtLength += reasoning.length;
    draft.begun ||= Boolean(
      text || reasoning || parts || draft.toolCalls.size || (reason && !failed),
    );
    return text;
  },
};
