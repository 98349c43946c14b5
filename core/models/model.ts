import * as z from "zod";
import { displayName, httpUrl, slug } from "../platform/api/shapes.ts";
import { modelLimits } from "../platform/limits.ts";

export const protocol = z.enum(["openai", "anthropic"]);
export type Protocol = z.infer<typeof protocol>;

export const purpose = z.enum(["review", "compose", "conversation"]);
export type Purpose = z.infer<typeof purpose>;

/** How much model a piece of work deserves. A tier with no assignment uses `standard`'s. */
export const tier = z.enum(["light", "standard", "deep"]);
export type Tier = z.infer<typeof tier>;

/** How hard a model thinks. Each takes only some of these. */
export const effort = z.enum(["none", "minimal", "low", "medium", "high", "xhigh", "max"]);
export type Effort = z.infer<typeof effort>;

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

export interface Sizes {
  /** Prompt and answer together. */
  contextTokens: number;
  /** What a call asks for, reasoning included. */
  maxOutputTokens: number;
  /** An admin set `maxOutputTokens`, so it is not raised after a cut. */
  maxOutputSet: boolean;
}

/** What a caller may know of the model that would serve it. */
export interface ModelFacts extends Sizes {
  id: string;
  slug: string;
  model: string;
  prices: Prices | null;
  /** An admin chose it for this purpose, rather than it serving as the first model. */
  chosen: boolean;
}

/** Takes an address as people paste it: with a closing slash, or with the route on its end. */
const baseUrl = z
  .string()
  .trim()
  .pipe(httpUrl)
  .transform((text, context) => {
    const { origin, pathname, username, password, search } = new URL(text);
    if (username || password || search) {
      context.addIssue(
        search.includes("api-version")
          ? "for Azure, give https://RESOURCE.openai.azure.com/openai/v1, and the deployment as the model"
          : "give it with no user, password or query; a key goes in apiKey",
      );
    }
    return (
      origin + pathname.replace(/(?<!\/)\/+$/, "").replace(/\/(?:chat\/completions|messages)$/, "")
    );
  });

const apiKey = z
  .string()
  .trim()
  .max(modelLimits.apiKeyCharacters)
  .regex(/^[!-~]*$/, "give the key alone, with no spaces or characters outside ASCII")
  .nullable()
  .transform((key) => key || null);

export const modelSettings = z.strictObject({
  slug,
  protocol,
  baseUrl: baseUrl.describe("Such as https://api.openai.com/v1 or https://api.anthropic.com."),
  apiKey: apiKey.optional().describe("Stored encrypted, and never shown again."),
  model: displayName.describe("The provider's name for it."),
  contextTokens: z.int().min(1024).max(100_000_000).optional(),
  maxOutputTokens: z.int().min(16).max(10_000_000).nullable().optional(),
  effort: effort.nullable().optional().describe("The provider's own default unless set."),
  prices: prices.nullable().optional(),
});

export const defaultContextTokens = 128_000;
/** What OpenAI advises for a model that reasons. */
export const defaultOutputTokens = 25_000;

/** Unless it is set, an answer starts with a quarter of the context, up to a limit. */
export function sizesOf(contextTokens: number, setOutputTokens?: number | null): Sizes {
  const usual = Math.min(defaultOutputTokens, Math.floor(contextTokens / 4));
  return {
    contextTokens,
    maxOutputTokens: setOutputTokens ?? usual,
    maxOutputSet: Boolean(setOutputTokens),
  };
}

export interface Assignment {
  tier: Tier;
  /** Null turns models off for the purpose and tier. */
  modelId: string | null;
  fallbackId: string | null;
}

/**
 * The ids of the model that serves a tier, and of its fallback. `assignments` are one purpose's.
 * With none that applies, the workspace's first model serves.
 */
export function choose(
  assignments: Assignment[],
  tier: Tier,
  firstModelId: string | null,
): Omit<Assignment, "tier"> {
  return (
    assignments.find((assignment) => assignment.tier === tier) ??
    assignments.find((assignment) => assignment.tier === "standard") ?? {
      modelId: firstModelId,
      fallbackId: null,
    }
  );
}
