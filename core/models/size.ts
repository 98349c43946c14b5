import { Buffer } from "node:buffer";
import type { ModelResult, Prompt } from "./call.ts";
import type { Sizes } from "./model.ts";

/** Code runs near 3.5 bytes a token in current tokenizers, and prose above that. */
const bytesPerToken = 3.5;
/** Code with a number on each line is denser. */
export const denseBytesPerToken = 3;
/** What a provider's template adds around a message, and to explain a schema, at the most. */
const tokensAroundMessage = 16;
const tokensAroundSchema = 300;

const raisedOutputTokens = 64_000;

export function tokensInBytes(bytes: number): number {
  return Math.ceil(bytes / bytesPerToken);
}

export function estimateTokens(text: string): number {
  return tokensInBytes(Buffer.byteLength(text));
}

const textsOf = ({ system, messages }: Prompt): string[] => [
  system,
  ...messages.map(({ text }) => text),
];

/** A prompt's likely size in tokens, and one that it cannot exceed: no token is under a byte. */
export function promptSize(prompt: Prompt): { likely: number; atMost: number } {
  const texts = textsOf(prompt);
  const bytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
  // Hosted models are shown the schema, and local ones only decode by it.
  const schema = prompt.schema ? JSON.stringify(prompt.schema).length + tokensAroundSchema : 0;
  return {
    likely: tokensInBytes(bytes),
    atMost: bytes + schema + texts.length * tokensAroundMessage,
  };
}

/** The room that a request gives its answer. Some servers refuse more than their context has left. */
export function outputTokensFor(model: Sizes, prompt: Prompt): number {
  const { contextTokens, maxOutputTokens, maxOutputSet } = model;
  const promptTokens = Math.ceil((promptSize(prompt).likely * bytesPerToken) / denseBytesPerToken);
  const left = Math.max(contextTokens - promptTokens, Math.floor(contextTokens / 8));
  return Math.min(prompt.maxOutputTokens, left, maxOutputSet ? maxOutputTokens : left);
}

/** What to ask for after an answer ran out of room. Null if it did not, or there is no more. */
export function roomAfterCut(
  model: Sizes | null,
  prompt: Prompt,
  result: ModelResult,
): number | null {
  if (!model || result.status !== "truncated") return null;

  const given = outputTokensFor(model, prompt);
  // An answer that stopped well short met a limit of the server's own.
  if (result.usage.known && result.usage.outputTokens < 0.9 * given) return null;

  const most = { ...prompt, maxOutputTokens: raisedOutputTokens };
  return outputTokensFor(model, most) > 1.25 * given ? most.maxOutputTokens : null;
}

/**
 * Ollama drops what does not fit its context, and answers as if it had read everything. It shows in
 * a count that is far below the estimate, or somewhat below and on a context size, which is a power
 * of two. Padding and some scripts are cheap for their bytes, but a word is hardly under a token.
 */
export function wasCutToFit(prompt: Prompt, meteredTokens: number): boolean {
  const { likely } = promptSize(prompt);
  if (likely <= 1.4 * meteredTokens) return false;

  const contextTokens = 2 ** Math.round(Math.log2(meteredTokens));
  if (contextTokens >= 2048 && Math.abs(meteredTokens - contextTokens) <= 8) return true;

  const pieces =
    textsOf(prompt)
      .join("\n")
      .match(/[\p{L}\p{M}]+|\p{N}{1,3}|\n+/gu)?.length ?? 0;
  return meteredTokens < Math.min(0.6 * likely, 0.9 * pieces);
}
