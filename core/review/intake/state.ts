import type { Account, OccasionName, WorkRecord } from "../../forges/record.ts";
import type { KnownWork, KnownWorkCommands } from "../../forges/revision.ts";
import type { Actor } from "../../platform/access.ts";
import type { Refusal } from "../../platform/api/refusal.ts";
import type { ItemAddress } from "../../platform/item.ts";
import type { TaskType } from "../../platform/task.ts";
import type { PracticeEntry, PracticeResult, ReviewOrigin } from "../examine/review.ts";
import type { PlannedCall, RunCommands } from "../examine/run.ts";

/** Asks the forge whether someone whom a webhook showed as a stranger may write. */
export const vouchTask: TaskType<{ item: ItemAddress; account: Account; askedAt: number }> = {
  name: "vouch",
  queue: "RUNS",
};

/** The data of `vouched`. */
export interface Vouched {
  askedAt: number;
  canWrite: boolean;
}

interface Vouching extends Vouched {
  tries: number;
  /** When to ask again. Null once it is answered, or given up. */
  dueAt: number | null;
}

/** A request for a review: the input of `requestReview`, or the data of a `requested` event. */
export interface ReviewRequest {
  origin: Exclude<ReviewOrigin, "event">;
  /** The work as it stands now. Needed only if the item has not heard of it yet. */
  record?: WorkRecord;
  /** Only these practices. By default, all that are on for this kind of work. */
  practices?: string[];
  /** Measure again even what is unchanged. */
  force?: boolean;
  /** Record observations and give no feedback. A backfill is always silent. */
  silent?: boolean;
  by?: Actor;
}

export interface RequestOutcome {
  itemId: string;
  /** Null while the request waits, or if it selected nothing; `reason` says which. */
  reviewId: string | null;
  reason: string | null;
}

export interface WorkCommands extends RunCommands, KnownWorkCommands {
  requestReview(input: ReviewRequest): RequestOutcome | Refusal;
  cancelReview(input: { reviewId: string; by: Actor }): null | Refusal;
  /** Takes an erased person out of the record of work that is not their own. */
  forgetAccount(input: { accountId: string }): null;
}

/** The occasions of one name that wait together, or one request. */
export interface Occasion {
  name: OccasionName;
  /** Whether it measures even what has a current observation. */
  fresh: boolean;
  request?: Pick<ReviewRequest, "origin" | "practices" | "silent">;
}

export interface QuietWindow {
  occasions: Occasion[];
  newestEventId: string;
  /** The work as it stood at that event. A long one, or one of release 0.1.0, is in the occasion's row. */
  record?: WorkRecord;
  /** The newest occasion's row, if another event of its name may share it. */
  repeatable?: { id: string; name: OccasionName };
  firstEventAt: number;
  newestEventAt: number;
  closesAt: number;
  /** Set once it has closed and found an earlier review still going. */
  blocked: boolean;
}

export interface RunFailure {
  cause: "fault" | "outage" | "budget" | "permanent";
  reason: string;
  detail: string;
  retryAfterMs?: number | undefined;
}

interface OpenCall extends PlannedCall {
  /** Its place in the plan, which decides its sandbox. */
  place: number;
  failure?: RunFailure;
}

/** What the seal needs beside a review's entries. */
export interface Draft {
  createdAt: number;
  unexamined: { path: string; reason: string }[];
  captureDigest: string | null;
  /** The practices that have ended. */
  results: PracticeResult[];
}

/** The item's one unsealed review, with its current run. */
export interface OpenReview {
  id: string;
  origin: ReviewOrigin;
  silent: boolean;
  version: string;
  occasions: Occasion[];
  /** Its newest occasion. */
  eventId: string;
  /** The work as it stood at that event. A long one, or one of release 0.1.0, is in the occasion's row. */
  record?: WorkRecord;
  entries: PracticeEntry[];
  /** Absent once it has outgrown the item's state: the review's row and its stages then hold it. */
  draft?: Draft;
  /** Practices that are measured even if they have a current observation. */
  fresh: string[];
  /** Whether a practice wants to hear of the head's checks. */
  followsChecks: boolean;

  /** Reviews that were sealed ahead of this one, under whose ids its calls may still report. */
  continues?: string[];

  epoch: number;
  /** A capture counts as `capturing` from its first renewal, so a quick one costs no write. */
  phase: "waiting" | "sent" | "capturing" | "calling";
  /** When the wait ends, or when the run's tasks were sent. */
  at: number;
  /** The calls that have not ended. Null until the capture has planned them. */
  calls: OpenCall[] | null;
  /** When a call last ended or failed. */
  changedAt: number;
  waitingFor: string | null;
  waitsForBudget: boolean;
  /** Whether this run has ended a practice, which spares it a retry if its lease then runs out. */
  progressed: boolean;
  /** Whether any run planned a model call. */
  calledModel: boolean;
  retriesSpent: number;
  /** Runs in a row that ended without an answer, whatever the cause. It sets the backoff. */
  setbacks: number;
  /** When the first of the runs began that have all met an outage, and got no further. */
  outageSince?: number | null;
}

interface LatestObservation {
  observationId: string;
  /** Earlier observations with a problem that the next did not name, newest first. */
  former?: string[];
}

/** What CI has reported on a head: blob digests by source kind. */
export interface ReportedSources {
  head: string;
  /** Rises with each reading of CI, since their answers arrive in any order. */
  sequence: number;
  sources: Record<string, string>;
}

/** The record as a review reads it, with what CI has reported on its head. */
export function withReported(
  record: WorkRecord,
  { reported }: Pick<WorkState, "reported">,
): WorkRecord {
  if (!reported || reported.head !== record.head) return record;
  return { ...record, supplied: { ...record.supplied, ...reported.sources } };
}

export interface WorkState extends KnownWork {
  /** Heads that a push is known to have replaced, newest last. */
  formerHeads: string[];
  /** Accounts as earlier records named them, so that an erasure finds each login of a person. */
  formerPeople?: Account[];
  window: QuietWindow | null;
  review: OpenReview | null;
  /** Set once its opening has been an occasion. */
  opened?: true;
  /** The version of the newest sealed review. */
  sealedVersion: string | null;
  /** Each practice's newest observation. */
  latest: Record<string, LatestObservation>;
  /** Practices that wait for checks. The next readiness edge selects them again. */
  awaitingChecks: string[];
  /** When recent requests came, and when recent reviews first called a model. */
  requestedAt: number[];
  calledModelAt: number[];
  /** What the forge says of an author whom the record showed as a stranger. */
  vouching?: Vouching | null;
  reported?: ReportedSources;
  /** The state of each other subject's part, by name. */
  parts: Record<string, unknown>;
}

export function initialWorkState(): WorkState {
  return {
    record: null,
    formerHeads: [],
    offered: null,
    window: null,
    review: null,
    sealedVersion: null,
    latest: {},
    awaitingChecks: [],
    requestedAt: [],
    calledModelAt: [],
    parts: {},
  };
}

/** What a query may read of a work's state. The rest is stored deflated. */
export type StoredWork = Omit<WorkState, "latest">;
