import * as z from "zod";

export const protocol = z.enum(["openai", "anthropic"]);
export type Protocol = z.infer<typeof protocol>;

export const purpose = z.enum(["review", "compose", "conversation"]);
export type Purpose = z.infer<typeof purpose>;

/** How much model a piece of work deserves. A tier with no assignment uses `standard`'s. */
export const tier = z.enum(["light", "standard", "deep"]);
export type Tier = z.infer<typeof tier>;

const price = z.number().min(0).max(100_000);

export const prices = z
  .strictObject({
    input: price,
    output: price,
    cachedInput: price.optional().describe("Input read from the cache. `input` unless set."),
    cacheWrite: price.optional().describe("Input written to the cache. `input` unless set."),
  })
  .describe("US dollars for a million tokens.");
export type Prices = z.infer<typeof prices>;

/** What a caller may know of the model that would serve it. */
export interface ModelFacts {
  id: string;
  slug: string;
  model: string;
  /** Prompt and answer together. */
  contextTokens: number;
  maxOutputTokens: number;
  prices: Prices | null;
}
