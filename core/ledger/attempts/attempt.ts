import * as z from "zod";
import { sha256 } from "../../platform/digest.ts";
import { ledgerLimits } from "../../platform/limits.ts";
import { mask } from "../../platform/masking/masking.ts";
import { line } from "../requirements/words.ts";

export const attemptStatus = z.enum(["queued", "running", "completed", "failed", "halted"]);
type AttemptStatus = z.infer<typeof attemptStatus>;

export const attemptOrigin = z.enum(["runner", "pull_request"]);
type AttemptOrigin = z.infer<typeof attemptOrigin>;

/** A line from an agent, which may quote a log or its own token. */
export const said = line.overwrite(mask);

export const claimKind = z.enum([
  "tests_pass",
  "implemented",
  "files_changed",
  "criteria_met",
  "infeasible",
  "other",
]);

/** The agent's own account. It is never evidence. */
export const claim = z.strictObject({
  kind: claimKind,
  text: said.optional(),
  files: z.array(z.string().max(500)).max(1000).optional(),
  criteria: z
    .array(z.int().min(1))
    .max(ledgerLimits.criteria)
    .optional()
    .describe("Numbers of criteria, from 1. Without them, `criteria_met` claims all."),
});
export type Claim = z.infer<typeof claim>;

/** What a runner or an agent can give as the cause of a failure. */
export const reportedCategory = z.enum([
  "agent_failed",
  "setup_failed",
  "push_failed",
  "no_change",
  "time_cap",
  "other",
]);

export const failureCategory = z.enum([
  ...reportedCategory.options,
  "lease_expired",
  "no_progress",
  "token_budget",
  "spend_cap",
  "pull_request_closed",
  "base_fell",
]);
export type FailureCategory = z.infer<typeof failureCategory>;

export interface Failure {
  category: FailureCategory;
  /** One steady sentence, since it is part of the fingerprint. */
  summary: string;
  /** What varies between occurrences, such as the end of a log. */
  detail?: string | undefined;
}

export function failureFingerprint({ category, summary }: Failure): string {
  return sha256(`${category}:${summary}`).slice(0, 16);
}

/** Where an attempt's work is. */
export interface Change {
  head: string | null;
  /** Null for a branch that a runner cannot push to, such as a fork's. */
  branch: string | null;
  pullRequest: number | null;
}

/** The unmerged work that a stacked attempt starts from. */
export const base = z.object({
  head: z.string(),
  branch: z.string().nullable(),
  merge: z.array(z.string()).describe("Heads of further dependencies, to merge into it."),
});
export type Base = z.infer<typeof base>;

export interface Attempt extends Change {
  id: string;
  /** Its place among the requirement's attempts, from 1. */
  number: number;
  origin: AttemptOrigin;
  status: AttemptStatus;
  /** Zero while queued. */
  epoch: number;
  /** From 1. Null for an attempt that has not run in one. */
  lane: number | null;
  /** The version of the words that it builds. */
  version: number;
  runner: { tokenId: string; profile: string | null } | null;
  /** Null for a pull request that arrived alone, which has only the envelope's time. */
  leaseSeconds: number | null;
  leaseUntil: number | null;
  packetDigest: string | null;
  /** Ids of the unmerged requirements beneath it, however deep. */
  stack: string[];
  base: Base | null;
  checkpoints: number;
  /** How many checkpoints in a row have repeated the proof before them. */
  stagnation: number;
  declaredTokens: number;
  declaredSpendUsd: number | null;
  claims: Claim[];
  /** Why it failed or halted. */
  ending: {
    reason: FailureCategory | "handed_back" | "withdrawn" | "dropped";
    text: string;
  } | null;
  createdAt: number;
  startedAt: number | null;
  endedAt: number | null;
}

export interface Checkpoint {
  summary: string;
  proofHash: string;
  nextStep: string;
}
