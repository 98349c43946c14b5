import { estimateTokens } from "../../../models/size.ts";
import { reviewLimits } from "../../../platform/limits.ts";
import type { Definition } from "../../practices/definition.ts";
import { instructions } from "./prompt.ts";
import { partsFor } from "./split.ts";

/** A small context must hold a practice's criteria and its answer, and still leave room for code. */
const contextTokensPerPractice = 2000;

/**
 * Practices of one tier share a call, so the code is sent once. Those that read no code are asked
 * apart, and so are those that read the discussion, where anyone can write. A set that is too
 * large for one call is cut evenly, by group, so that related practices stay together.
 */
export function groupCalls<Each extends { practice: string; definition: Definition }>(
  practices: Each[],
  readsOf: (definition: Definition) => string[] = ({ reads }) => Object.keys(reads),
  contextTokens = Number.POSITIVE_INFINITY,
): Each[][] {
  const name = ({ practice, definition }: Each): string => `${definition.group} ${practice}`;
  const ordered = practices.toSorted((a, b) => (name(a) < name(b) ? -1 : 1));
  const alike = Map.groupBy(ordered, ({ definition }) => {
    const apart = ["diff", "file", "discussion"].filter((kind) =>
      readsOf(definition).includes(kind),
    );
    return [definition.tier, ...apart].join();
  });
  const fitting = Math.max(2, Math.floor(contextTokens / contextTokensPerPractice));

  return [...alike.values()].flatMap((set) => {
    const calls = Math.ceil(set.length / Math.min(fitting, reviewLimits.practicesPerCall));
    const edge = (index: number): number => Math.round((index * set.length) / calls);
    return Array.from({ length: calls }, (_, index) => set.slice(edge(index), edge(index + 1)));
  });
}

/** A changed line with its share of context and numbering. */
const tokensPerChangedLine = 18;
const tokensPerOtherSource = 300;
const answerTokensPerPractice = 150;
/** The code around a part's changes, and the call that checks what was found in it. */
const contextTokensPerPart = 6000;
const refutationTokens = 5000;

export interface ReviewEstimate {
  calls: number;
  inputTokens: number;
  outputTokens: number;
}

/**
 * Roughly what one review costs if every practice applies and each part has a claim to
 * refute, with no cache, mending or tool turn.
 */
export function estimateReviewTokens(
  practices: { practice: string; definition: Definition }[],
  changedLines = 200,
): ReviewEstimate {
  const asked = practices.filter(
    ({ definition }) => !definition.script && definition.reviewedBy === "assay",
  );

  const estimate = { calls: 0, inputTokens: 0, outputTokens: 0 };
  for (const call of groupCalls(asked)) {
    const kinds = new Set(call.flatMap(({ definition }) => Object.keys(definition.reads)));
    const code = kinds.delete("diff");
    const parts = code ? partsFor(changedLines) : 1;
    const question = instructions + call.map(({ definition }) => definition.criteria).join();
    const eachPart =
      estimateTokens(question) + kinds.size * tokensPerOtherSource + refutationTokens;

    estimate.calls += 2 * parts;
    estimate.inputTokens += parts * eachPart;
    if (code)
      estimate.inputTokens += changedLines * tokensPerChangedLine + parts * contextTokensPerPart;
    estimate.outputTokens += parts * call.length * answerTokensPerPractice;
  }
  return estimate;
}
