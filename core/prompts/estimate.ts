import { estimateTokens } from "../models/size.ts";
import type { Definition } from "../practices/definition.ts";
import { groupCalls } from "./groups.ts";
import { instructions } from "./prompt.ts";

/** A changed line with its share of context and numbering. */
const tokensPerChangedLine = 18;
const tokensPerOtherSource = 300;
const answerTokensPerPractice = 150;

export interface ReviewEstimate {
  calls: number;
  inputTokens: number;
  outputTokens: number;
}

/** Roughly what one review costs if every practice applies, with no cache, mending or tool turn. */
export function estimateReviewTokens(
  practices: { practice: string; definition: Definition }[],
  changedLines = 200,
): ReviewEstimate {
  const asked = practices.filter(
    ({ definition }) => !definition.script && definition.reviewedBy === "assay",
  );
  const calls = groupCalls(asked);

  let inputTokens = 0;
  for (const call of calls) {
    inputTokens += estimateTokens(
      instructions + call.map(({ definition }) => definition.criteria).join(),
    );
    for (const kind of Object.keys(call[0]?.definition.reads ?? {})) {
      inputTokens += kind === "diff" ? changedLines * tokensPerChangedLine : tokensPerOtherSource;
    }
  }
  return { calls: calls.length, inputTokens, outputTokens: asked.length * answerTokensPerPractice };
}
