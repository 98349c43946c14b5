import { startModelServer } from "../../servers/model.ts";
import { practicesAsked } from "../../support/answers.ts";

export const firstTokenMs = 500;
export const tokensPerPractice = 150;
const charactersPerPractice = tokensPerPractice * 4;

/** Finds every practice met, in 150 tokens each, whoever asks. */
function answer(request) {
  const practices = practicesAsked(request);
  const answers = practices.map((practice) => ({ practice, outcome: "met", summary: "Met." }));
  return JSON.stringify({ answers }).padEnd(practices.length * charactersPerPractice);
}

export function startChargingModel(options = {}) {
  return startModelServer({ answer, ...options });
}

/** A cached token costs a tenth, and one written to the cache a quarter more. */
export function billed({ inputTokens, cachedTokens, cacheWriteTokens, outputTokens }) {
  return Math.round(inputTokens - 0.9 * cachedTokens + 0.25 * cacheWriteTokens + outputTokens);
}

/** The time in which at least one call was with the model. */
export function busyMs(requests) {
  let [total, coveredTo] = [0, 0];
  for (const { startedAt, endedAt } of requests.toSorted((a, b) => a.startedAt - b.startedAt)) {
    total += Math.max(0, endedAt - Math.max(startedAt, coveredTo));
    coveredTo = Math.max(coveredTo, endedAt);
  }
  return total;
}
