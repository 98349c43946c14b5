import type { Attempt, Change, Checkpoint, Claim, Failure } from "../attempts/attempt.ts";
import type { Budget, Envelope } from "./envelope.ts";
import type { ContextEntry, Findings, RequirementOrigin } from "./requirement.ts";
import type { Filing, Words } from "./words.ts";

export interface Creation extends RequirementOrigin {
  words: Words;
  envelope: Envelope;
  filing: Filing;
}

/** An attempt's running totals, as its agent declares them. */
export interface Usage {
  tokens?: number | undefined;
  spendUsd?: number | undefined;
}

type Start = Pick<Attempt, "runner" | "leaseSeconds" | "packetDigest" | "stack" | "base">;

/** The data of each event that follows `created`. */
export interface EventData {
  revised: { words: Words; envelope: Envelope };
  refiled: { filing: Filing };
  owner_erased: object;
  approved: { digest: string };
  budget_raised: { budget: Budget; reason: string };
  context_attached: { context: ContextEntry };
  context_removed: { digest: string };
  attempt_queued: Change & { attemptId: string };
  /** A queued attempt will not run. */
  attempt_dropped: { attemptId: string; reason: string };
  /** Starts a runner's new attempt, or the queued one with this id. */
  attempt_started: Start & { attemptId: string; lane: number };
  lease_renewed: { until: number };
  checkpointed: Checkpoint & Usage;
  check_offered: { criterion: number; check: string };
  /** It cannot name a branch, since a retry pushes there with the user's credentials. */
  finished: Partial<Omit<Change, "branch">> & Usage & { claims: Claim[] };
  handed_back: Usage & { reason: string };
  blocked: Failure & Usage;
  /** A runner's own pull request has been seen. */
  pull_request_joined: { pullRequest: number };
  /** A new head, on the current attempt unless a queued one is named. It shuts an open door. */
  pushed: { head: string; attemptId?: string };
  door_opened: object;
  accepted: { verdictId: string; constat: number };
  /** An earlier release had recorded the acceptance of an `infeasible` answer as verified. */
  found_not_done: object;
  /** A judge accepted an `infeasible` answer. */
  agreed_not_done: { verdictId: string; constat: number };
  /** The reason stays with the verdict, where it can be erased. */
  refused: { verdictId: string };
  retried: Findings & { reason: string };
  /** After red CI or, from `blocked`, an expired lease. */
  retried_automatically: Findings & { reason: string };
  /** The changed patch becomes a new, completed attempt, to be judged again. */
  release_refused: { reason: string; attemptId: string; head: string | null };
  settled: { how: "merged" | "waived" };
  withdrawn: { reason: string };
}

export type EventName = keyof EventData;

export type RequirementEvent<Name extends EventName = EventName> = {
  [Each in Name]: { name: Each } & EventData[Each];
}[Name];

/** When an event happened, and the id of whoever caused it. */
export interface Stamp {
  at: number;
  by: string | null;
}
