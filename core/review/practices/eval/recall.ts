import type { LabelledComment, LabelledPullRequest, SavedReview, Spending } from "./labels.ts";
import type { Matches } from "./match.ts";

export interface Share {
  matched: number;
  of: number;
}

export interface Recall {
  accepted: Share;
  /** The accepted comments again, by their category. */
  categories: Record<string, Share>;
  rejected: Share;
  problems: number;
  /** Problems that raise no comment, accepted or rejected. That does not make them false. */
  unmatched: number;
  usage: Spending;
  matchingUsage: Spending;
}

export interface Matched {
  labels: LabelledPullRequest;
  review: SavedReview;
  matches: Matches;
  matchingUsage: Spending;
}

export function totalSpending(all: Spending[]): Spending {
  const sum = (field: keyof Spending): number => all.reduce((total, one) => total + one[field], 0);
  return {
    calls: sum("calls"),
    inputTokens: sum("inputTokens"),
    cachedTokens: sum("cachedTokens"),
    outputTokens: sum("outputTokens"),
  };
}

/** A comment counts once, however many problems raise it. */
function recallOf(all: Matched[]): Recall {
  const raised = new Set(all.flatMap(({ matches }) => [...matches.values()].flat()));
  const shareOf = (comments: LabelledComment[]): Share => ({
    matched: comments.filter((comment) => raised.has(comment)).length,
    of: comments.length,
  });
  const accepted = all.flatMap(({ labels }) => labels.accepted);
  const categories = [...Map.groupBy(accepted, ({ category }) => category)]
    .sort(([a], [b]) => a.localeCompare(b, "en"))
    .map(([category, comments]) => [category, shareOf(comments)]);
  const problems = all.flatMap(({ review }) => review.problems).length;

  return {
    accepted: shareOf(accepted),
    categories: Object.fromEntries(categories),
    rejected: shareOf(all.flatMap(({ labels }) => labels.rejected)),
    problems,
    unmatched: problems - all.reduce((sum, { matches }) => sum + matches.size, 0),
    usage: totalSpending(all.map(({ review }) => review.usage)),
    matchingUsage: totalSpending(all.map(({ matchingUsage }) => matchingUsage)),
  };
}

function pullRequestOf(matched: Matched) {
  const { repository, url, base, head, accepted, rejected } = matched.labels;
  const reported = matched.review.problems.map((problem) => {
    const raised = matched.matches.get(problem) ?? [];
    const placesIn = (comments: LabelledComment[]): number[] =>
      comments.flatMap((comment, index) => (raised.includes(comment) ? index : []));
    return { ...problem, accepted: placesIn(accepted), rejected: placesIn(rejected) };
  });
  const { shortfalls } = matched.review;
  return { repository, url, base, head, ...recallOf([matched]), shortfalls, reported };
}

export function scoreMatches(all: Matched[]) {
  return { pullRequests: all.map(pullRequestOf), total: recallOf(all) };
}
export type ListScore = ReturnType<typeof scoreMatches>;
