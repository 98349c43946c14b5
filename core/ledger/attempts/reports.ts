import * as z from "zod";
import { timestamp } from "../../platform/api/shapes.ts";
import { ledgerLimits } from "../../platform/limits.ts";
import { mask } from "../../platform/masking/masking.ts";
import { packet } from "../packets/packet.ts";
import { requirementState, station } from "../requirements/requirement.ts";
import { attemptStatus, claim, reportedCategory, said } from "./attempt.ts";
import { attemptView } from "./views.ts";

export const heartbeatReport = z.strictObject({
  epoch: z.int().optional().describe("The token implies it. If given, it must be current."),
});

const usage = heartbeatReport.extend({
  tokens: z.int().min(0).max(1e12).optional().describe("This attempt's running total."),
  spendUsd: z.number().min(0).max(1e9).optional().describe("This attempt's running total."),
});

export const checkpointReport = usage.extend({
  summary: said,
  proof: z.string().trim().min(1).max(ledgerLimits.proofCharacters).overwrite(mask),
  nextStep: z.string().trim().max(ledgerLimits.lineCharacters).overwrite(mask).default(""),
});

export const offerReport = heartbeatReport.extend({
  criterion: z.int().min(1).describe("Its number, from 1. It must name no check."),
  check: said.overwrite((name) => name.replaceAll(/[\r\n]+/g, " ")).describe("A test's name."),
});

export const finishReport = usage.extend({
  claims: z.array(claim).max(ledgerLimits.claims).default([]),
  head: z
    .string()
    .toLowerCase()
    .regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, "give the commit's full SHA")
    .nullish(),
  pullRequest: z.int().min(1).nullish().describe("Its number."),
});

export const handBackReport = usage.extend({ reason: said });

export const failureReport = usage.extend({
  category: reportedCategory.default("other"),
  summary: said.describe("One steady sentence: failures are grouped by it."),
  detail: z.string().max(ledgerLimits.lineCharacters).overwrite(mask).optional(),
});

/** Where an attempt stands after a report. Unless it is `running`, its agent must stop. */
export const attemptProgress = z.object({
  attemptId: z.string(),
  epoch: z.int(),
  status: attemptStatus,
  ending: attemptView.shape.ending,
  state: requirementState,
  station,
  leaseUntil: timestamp.nullable(),
  checkpoints: z.int(),
  caps: z
    .object({ secondsLeft: z.number(), tokens: z.int(), spendUsd: z.number() })
    .describe("The time that is left, and what this attempt's totals may reach."),
});
export type AttemptProgress = z.infer<typeof attemptProgress>;

export const lease = z.object({
  attemptId: z.string(),
  requirementId: z.string(),
  epoch: z.int(),
  lane: z.int(),
  token: z.string().describe("Good for this attempt alone."),
  leaseSeconds: z.int(),
  leaseUntil: timestamp,
  packet,
});
export type Lease = z.infer<typeof lease>;
