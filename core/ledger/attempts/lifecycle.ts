import { dollars } from "../../platform/wording.ts";
import type { EventData, RequirementEvent, Usage } from "../requirements/events.ts";
import type { Requirement } from "../requirements/requirement.ts";
import { referenceOf } from "../requirements/words.ts";
import type { Attempt, Change, Failure, FailureCategory } from "./attempt.ts";

/** An attempt is halted by a cap or by silence. Any other failure is its own. */
const haltingReasons = new Set<string>([
  ...(["lease_expired", "time_cap", "token_budget", "spend_cap"] satisfies FailureCategory[]),
  "base_fell",
  "handed_back",
  "withdrawn",
  "dropped",
]);

export function newAttempt(
  requirement: Requirement,
  id: string,
  { head, branch, pullRequest }: Change,
  at: number,
): Attempt {
  return {
    id,
    number: requirement.attempts + 1,
    origin: "pull_request",
    status: "queued",
    epoch: 0,
    lane: null,
    version: requirement.version,
    head,
    branch,
    pullRequest,
    runner: null,
    leaseSeconds: null,
    leaseUntil: null,
    packetDigest: null,
    stack: [],
    base: null,
    checkpoints: 0,
    stagnation: 0,
    declaredTokens: 0,
    declaredSpendUsd: null,
    claims: [],
    ending: null,
    createdAt: at,
    startedAt: null,
    endedAt: null,
  };
}

/** A runner goes on with the last attempt's branch and pull request, if it can push to them. */
export function changeToContinue({
  attempt,
  id,
  number,
}: Requirement): Change & { branch: string } {
  if (attempt?.branch) {
    return { head: null, branch: attempt.branch, pullRequest: attempt.pullRequest };
  }
  // The id's tail keeps apart two projects, or two deployments, that share one repository.
  const branch = `assay/${referenceOf(number).toLowerCase()}-${id.slice(-6)}`;
  return { head: null, branch, pullRequest: null };
}

export function startedAttempt(
  requirement: Requirement,
  start: EventData["attempt_started"],
  at: number,
): Attempt {
  const { attemptId, lane, runner, leaseSeconds, packetDigest, stack, base } = start;
  const queued = requirement.queued.find(({ id }) => id === attemptId);
  return {
    ...(queued ?? newAttempt(requirement, attemptId, changeToContinue(requirement), at)),
    origin: runner ? "runner" : "pull_request",
    status: "running",
    startedAt: at,
    epoch: requirement.epoch + 1,
    version: requirement.version,
    lane,
    runner,
    leaseSeconds,
    packetDigest,
    stack,
    base,
    leaseUntil: leaseSeconds === null ? null : at + leaseSeconds * 1000,
  };
}

export function endedAttempt(
  attempt: Attempt,
  ending: NonNullable<Attempt["ending"]>,
  at: number,
): Attempt {
  const status = haltingReasons.has(ending.reason) ? "halted" : "failed";
  return { ...attempt, status, ending, endedAt: at };
}

/** Totals only rise, since an agent and its runner may both report them. */
export function withUsage(attempt: Attempt, { tokens = 0, spendUsd }: Usage): Attempt {
  const { declaredTokens, declaredSpendUsd } = attempt;
  return {
    ...attempt,
    declaredTokens: Math.max(declaredTokens, tokens),
    declaredSpendUsd:
      spendUsd === undefined ? declaredSpendUsd : Math.max(declaredSpendUsd ?? 0, spendUsd),
  };
}

/** The attempts that an event made or changed, as it leaves them. */
export function attemptsChanged(
  before: Requirement,
  after: Requirement,
  event: RequirementEvent,
): Attempt[] {
  if (event.name === "attempt_dropped") {
    const ending = { reason: "dropped" as const, text: event.reason };
    const dropped = before.queued.filter(({ id }) => id === event.attemptId);
    return dropped.map((attempt) => endedAttempt(attempt, ending, after.updatedAt));
  }
  const unchanged = [before.attempt, ...before.queued];
  const all = after.attempt ? [after.attempt, ...after.queued] : after.queued;
  return all.filter((attempt) => !unchanged.includes(attempt));
}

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
