import { estimateTokens } from "../../../models/size.ts";
import { reviewLimits } from "../../../platform/limits.ts";
import type { Definition } from "../../practices/definition.ts";
import { instructions } from "./prompt.ts";

/**
 * Practices with equal reads and the same tier share a call. A set that is too large for one is
 * cut evenly, by group, so that related practices stay together and no call is the slow one.
 */
export function groupCalls<Each extends { practice: string; definition: Definition }>(
  practices: Each[],
  readsOf: (definition: Definition) => string[] = ({ reads }) => Object.keys(reads),
): Each[][] {
  const name = ({ practice, definition }: Each): string => `${definition.group} ${practice}`;
  const ordered = practices.toSorted((a, b) => (name(a) < name(b) ? -1 : 1));
  const alike = Map.groupBy(ordered, ({ definition }) =>
    [definition.tier, ...readsOf(definition).sort()].join(),
  );

  return [...alike.values()].flatMap((set) => {
    const calls = Math.ceil(set.length / reviewLimits.practicesPerCall);
    const edge = (index: number): number => Math.round((index * set.length) / calls);
    return Array.from({ length: calls }, (_, index) => set.slice(edge(index), edge(index + 1)));
  });
}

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
