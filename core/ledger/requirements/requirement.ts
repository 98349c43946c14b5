import * as z from "zod";
import type { ItemAddress } from "../../platform/item.ts";
import type { Attempt, Checkpoint, Failure } from "../attempts/attempt.ts";
import type { Budget, Envelope } from "./envelope.ts";
import type { Criterion, Filing, Words } from "./words.ts";

export const requirementState = z.enum([
  "draft",
  "approved",
  "building",
  "implemented",
  "validating",
  "blocked",
  "failed",
  "verified",
  "not_done",
  "withdrawn",
]);
export type RequirementState = z.infer<typeof requirementState>;

export const station = z.enum([
  "inbox",
  "ready",
  "in_progress",
  "review",
  "blocked",
  "done",
  "cancelled",
]);
export type Station = z.infer<typeof station>;

export const stationOf: Record<RequirementState, Station> = {
  draft: "inbox",
  approved: "ready",
  building: "in_progress",
  implemented: "in_progress",
  validating: "review",
  blocked: "blocked",
  failed: "blocked",
  verified: "done",
  not_done: "cancelled",
  withdrawn: "cancelled",
};

/** Attached material. Its text is on the `context` shelf, under `digest`. */
export interface ContextEntry {
  digest: string;
  label: string;
  priority: number;
  bytes: number;
  /** What it adds to a prompt, banners included. */
  quotedBytes: number;
  expiresAt: number | null;
}

/** What the last attempt's evidence showed, for the next one's packet. One line each. */
export interface Findings {
  failingTests: string[];
  reviewProblems: string[];
}

interface RetryNote extends Findings {
  reason: string;
  /** The failure that had blocked it. */
  after: string | null;
  /** The verdict that had refused it. */
  verdictId: string | null;
}

export interface RequirementOrigin {
  id: string;
  projectId: string;
  /** Unique in the project: the 12 of `REQ-12`. */
  number: number;
  key: string | null;
  /** The forge issue that it was made from. */
  issue: { number: number; url: string | null } | null;
  /** The member who made it. */
  authorId: string;
}

/** All that the ledger knows of a requirement. It is the fold of its events, and nothing more. */
export interface Requirement extends RequirementOrigin {
  state: RequirementState;
  /** Of the words, from 1. It steps when approved words are changed. */
  version: number;
  /** `dependencies` holds ids. */
  words: Words;
  envelope: Envelope;
  filing: Filing;
  /** Null in a draft. The digest is over the words and the envelope. */
  approval: { digest: string; by: string | null; at: number } | null;
  /** The caps in force: the envelope's, unless they have been raised. */
  budget: Budget;
  contexts: ContextEntry[];
  epoch: number;
  /** The running attempt, or else the last one that ran. */
  attempt: Attempt | null;
  /** Pull requests that wait for their turn, oldest first. */
  queued: Attempt[];
  attempts: number;
  /** Over all attempts. */
  declaredTokens: number;
  checkpoint: Checkpoint | null;
  /** Set while `blocked`. */
  failure: Failure | null;
  /** The id of the verdict, while `failed`. */
  refusedIn: string | null;
  retry: RetryNote | null;
  /** The agent's checks for criteria that name none, by number. They last as long as its branch. */
  offers?: Record<number, string> | undefined;
  /** Used since a person last approved or retried it. */
  automaticRetries: number;
  /** How its release ended. Until then a verified requirement keeps its scope keys. */
  settled: "merged" | "waived" | null;
  createdAt: number;
  updatedAt: number;
}

/** The criteria that evidence is read for: the frozen ones, with the checks that the agent offered. */
export function criteriaToTry({ words, offers }: Requirement): (Criterion & { offered?: true })[] {
  return words.criteria.map((criterion, index) => {
    const check = criterion.check === null ? offers?.[index + 1] : undefined;
    return check ? { ...criterion, check, offered: true } : criterion;
  });
}

export function holdsScope({ state, settled }: Requirement): boolean {
  return !["draft", "approved", "not_done", "withdrawn"].includes(state) && settled === null;
}

export function requirementAddress(place: {
  workspaceId: string;
  projectId: string | null;
  id: string;
}): ItemAddress {
  const { workspaceId, projectId, id } = place;
  return { workspaceId, projectId, kind: "requirement", key: id };
}

export const decision = z.enum(["accept", "refuse"]);
export type Decision = z.infer<typeof decision>;

export const releaseState = z.enum([
  "queued",
  "taken",
  "waiting_for_person",
  "merged",
  "live",
  "refused",
  "waived",
]);
export type ReleaseState = z.infer<typeof releaseState>;

/** An earlier release verified an accepted `infeasible` answer, though nothing of it was merged. */
export function isVerifiedUndone({ state, settled, attempt }: Requirement): boolean {
  const infeasible = attempt?.claims.some(({ kind }) => kind === "infeasible") ?? false;
  return state === "verified" && settled === "waived" && infeasible;
}
