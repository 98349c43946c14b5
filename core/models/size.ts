import { Buffer } from "node:buffer";
import type { Prompt } from "./call.ts";

/** Code runs near 3.5 bytes a token in current tokenizers, and prose above that. */
const bytesPerToken = 3.5;
/** What a provider's template adds around a message, and to explain tools, at the most. */
const tokensAroundMessage = 16;
const tokensAroundTools = 600;

export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / bytesPerToken);
}

/** A prompt's likely size in tokens, and one that it cannot exceed: no token is under a byte. */
export function promptSize({ system, messages, tools = [] }: Prompt): {
  likely: number;
  atMost: number;
} {
  const texts = [
    system,
    ...messages.map((message) => message.text),
    ...messages.flatMap((message) => ("toolCalls" in message && message.toolCalls) || []),
    ...tools,
  ].map((part) => (typeof part === "string" ? part : JSON.stringify(part)));

  const bytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
  const around = texts.length * tokensAroundMessage + (tools.length > 0 ? tokensAroundTools : 0);
  return { likely: Math.ceil(bytes / bytesPerToken), atMost: bytes + around };
}

/**
 * Ollama drops what does not fit its context, and answers as if it had read everything. It shows in
 * a metered prompt that is far too small and lands on a context size, which is a power of two.
 */
export function wasCutToFit(likelyTokens: number, meteredTokens: number): boolean {
  const contextTokens = 2 ** Math.round(Math.log2(meteredTokens));
  const atContextSize = contextTokens >= 2048 && Math.abs(meteredTokens - contextTokens) <= 8;
  return atContextSize && likelyTokens > 1.4 * meteredTokens;
}
