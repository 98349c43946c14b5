import type { WorkRecord } from "../forges/record.ts";
import type { Findings } from "../ledger/requirements/requirement.ts";
import type { Poll } from "./polling.ts";
import type { Release } from "./release.ts";

/** The data of `pull_request_news`: where a pull request stands, as its own item has it. */
export interface PullRequestNews
  extends Pick<WorkRecord, "state" | "draft" | "trusted" | "head" | "headRef" | "fork" | "url"> {
  number: number;
  /** Whether its description names the requirement that is being told. */
  names: boolean;
  /** Rises with each telling, since letters arrive in any order. */
  sequence: number;
}

export interface KnownPullRequest extends PullRequestNews {
  /** A member has let this stranger's pull request take a lane. */
  allowed: boolean;
}

/** The watch over one finished attempt at one head. A push ends it and starts another. */
export interface Watch {
  attemptId: string;
  head: string | null;
  /** The head of the watch before. A forge can still show it for a moment after a push. */
  formerHead: string | null;
  startedAt: number;
  deadlineAt: number;
  poll: Poll;
  /** How many pushed files the last look read. A verdict is refused if more have come. */
  uploads: number;
  /** The identity of the pull request's patch. Null if it could not be read whole. */
  patch: string | null;
  /** By the forge's clock, when the pull request had last changed at the last look. */
  forgeUpdatedAt: number | null;
  reviewRequested: boolean;
}

export interface WitnessState {
  watch: Watch | null;
  /** The head last watched, and what its evidence showed, for a retry's packet. */
  lastHead: string | null;
  findings: Findings;
  pullRequests: KnownPullRequest[];
  release: Release | null;
  /** Counts what has been published and announced, to key each action. */
  publications: number;
}

export function initialWitnessState(): WitnessState {
  const findings = { failingTests: [], reviewProblems: [] };
  return {
    watch: null,
    lastHead: null,
    findings,
    pullRequests: [],
    release: null,
    publications: 0,
  };
}

export function waitsForAllowance(known: KnownPullRequest): boolean {
  return known.names && known.state === "open" && !known.trusted && !known.allowed;
}
