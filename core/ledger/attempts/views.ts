import * as z from "zod";
import { iso, timestamp } from "../../platform/api/shapes.ts";
import { type Attempt, attemptOrigin, attemptStatus, base, claim } from "./attempt.ts";

export const notMeasured = z.null().describe("Always null: Assay does not meter an agent.");

export const attemptView = z
  .object({
    id: z.string(),
    requirementId: z.string(),
    number: z.int(),
    origin: attemptOrigin,
    status: attemptStatus,
    epoch: z.int(),
    lane: z.int().nullable(),
    version: z.int(),
    head: z.string().nullable(),
    branch: z.string().nullable(),
    pullRequest: z.int().nullable(),
    runner: z.object({ tokenId: z.string(), profile: z.string().nullable() }).nullable(),
    leaseSeconds: z.int().nullable(),
    leaseUntil: timestamp.nullable().describe("At least this long: a heartbeat may have added."),
    packetDigest: z.string().nullable(),
    stack: z.array(z.string()),
    base: base.nullable(),
    checkpoints: z.int(),
    stagnation: z.int(),
    declaredTokens: z.int(),
    declaredSpendUsd: z.number().nullable(),
    measuredSpendUsd: notMeasured,
    claims: z.array(claim),
    ending: z.object({ reason: z.string(), text: z.string() }).nullable(),
    createdAt: timestamp,
    startedAt: timestamp.nullable(),
    endedAt: timestamp.nullable(),
  })
  .meta({ id: "Attempt" });
export type AttemptView = z.infer<typeof attemptView>;

export function viewAttempt(attempt: Attempt & { requirementId: string }): AttemptView {
  const { createdAt, startedAt, endedAt, leaseUntil } = attempt;
  return attemptView.parse({
    ...attempt,
    createdAt: iso(createdAt),
    startedAt: iso(startedAt),
    endedAt: iso(endedAt),
    leaseUntil: attempt.status === "running" ? iso(leaseUntil) : null,
    measuredSpendUsd: null,
  });
}
