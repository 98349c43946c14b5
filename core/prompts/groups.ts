import { reviewLimits } from "../limits/reviews.ts";
import type { Definition } from "../practices/definition.ts";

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
