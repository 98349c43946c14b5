import type { Prices } from "./model.ts";

/** Tokens as the provider metered them. */
export interface Tokens {
  /** The whole prompt, with what the cache served or stored. */
  inputTokens: number;
  cachedTokens: number;
  cacheWriteTokens: number;
  outputTokens: number;
}

export interface Usage extends Tokens {
  /** Millionths of a US dollar. Null when the model has no prices. */
  costMicros: number | null;
  /** False when the provider did not say, and the figures are an estimate or the upper bound. */
  known: boolean;
}

/** A sum over calls. Those in flight, and those that broke off with no usage, count at their upper bound. */
export interface UsageTotals extends Tokens {
  calls: number;
  costMicros: number;
  /** Calls that ended, or were lost, without the provider saying what they used. */
  unknownCalls: number;
  /** Calls to a model with no prices, which `costMicros` leaves out. */
  unpricedCalls: number;
}

/** A price for a million tokens, in dollars, is the price of one token in millionths. */
export function costMicros(tokens: Tokens, prices: Prices | null): number | null {
  if (!prices) return null;

  const fresh = Math.max(0, tokens.inputTokens - tokens.cachedTokens - tokens.cacheWriteTokens);
  return Math.round(
    fresh * prices.input +
      tokens.cachedTokens * (prices.cachedInput ?? prices.input) +
      tokens.cacheWriteTokens * (prices.cacheWrite ?? prices.input) +
      tokens.outputTokens * prices.output,
  );
}

export const noTokens: Tokens = {
  inputTokens: 0,
  cachedTokens: 0,
  cacheWriteTokens: 0,
  outputTokens: 0,
};

/** The most that a call can use, with its whole prompt at the dearest of the input prices. */
export function upperBound(
  inputTokens: number,
  outputTokens: number,
  prices: Prices | null,
): Usage {
  const tokens = { ...noTokens, inputTokens, outputTokens };
  const dearest = prices && {
    input: Math.max(prices.input, prices.cachedInput ?? 0, prices.cacheWrite ?? 0),
    output: prices.output,
  };
  return { ...tokens, costMicros: costMicros(tokens, dearest), known: false };
}

export function totalsOf(calls: Usage[]): UsageTotals {
  const sum = (part: (call: Usage) => number): number =>
    calls.reduce((total, call) => total + part(call), 0);
  return {
    calls: calls.length,
    unknownCalls: sum(({ known }) => Number(!known)),
    unpricedCalls: sum((call) => Number(call.costMicros === null)),
    inputTokens: sum((call) => call.inputTokens),
    cachedTokens: sum((call) => call.cachedTokens),
    cacheWriteTokens: sum((call) => call.cacheWriteTokens),
    outputTokens: sum((call) => call.outputTokens),
    costMicros: sum((call) => call.costMicros ?? 0),
  };
}
