import { dollars } from "../../platform/wording.ts";
import type { Usage } from "../requirements/events.ts";
import type { Requirement } from "../requirements/requirement.ts";
import type { Attempt, Failure } from "./attempt.ts";
import { withUsage } from "./lifecycle.ts";

const repeatsThatBlock = 2;

export function deadlineOf({ budget }: Requirement, attempt: Attempt): number {
  return (attempt.startedAt ?? attempt.createdAt) + budget.timeSeconds * 1000;
}

/** The cap that the attempt passes with these figures, or the loop that its checkpoints show. */
export function capReached(requirement: Requirement, usage: Usage = {}): Failure | null {
  const { budget, attempt } = requirement;
  if (!attempt) return null;

  const { declaredTokens, declaredSpendUsd, stagnation } = withUsage(attempt, usage);
  const tokens = requirement.declaredTokens - attempt.declaredTokens + declaredTokens;
  if (tokens > budget.tokens) {
    const detail = `${tokens} tokens declared, of ${budget.tokens}.`;
    return { category: "token_budget", summary: "The token budget is spent.", detail };
  }
  if ((declaredSpendUsd ?? 0) > budget.spendUsd) {
    const declared = dollars(declaredSpendUsd ?? 0, { exact: true });
    const detail = `${declared} declared, of ${dollars(budget.spendUsd, { exact: true })}.`;
    return { category: "spend_cap", summary: "The attempt spent more than it may.", detail };
  }
  return stagnation >= repeatsThatBlock
    ? { category: "no_progress", summary: "Three checkpoints in a row cited the same proof." }
    : null;
}

/** When a running attempt is halted unless it is heard from, and what for. */
export function nextExpiry(
  requirement: Requirement,
  attempt: Attempt,
  leaseUntil: number | null,
): { at: number; failure: Failure } {
  const deadline = deadlineOf(requirement, attempt);
  return leaseUntil !== null && leaseUntil < deadline
    ? { at: leaseUntil, failure: { category: "lease_expired", summary: "The runner went silent." } }
    : { at: deadline, failure: timeCapReached };
}

export const timeCapReached = {
  category: "time_cap",
  summary: "The attempt ran out of time.",
} as const satisfies Failure;
