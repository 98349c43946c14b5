import * as z from "zod";
import { ledgerLimits } from "../../platform/limits.ts";

export const evidenceKind = z.enum([
  "ci_run",
  "criterion_check",
  "diff_stat",
  "artifact",
  "screenshot",
  "preview",
  "scope_violation",
  "method_substitution",
  "build",
  "manual_review",
]);

/** What an envelope can expect CI to produce. The door waits for it, and names what is missing. */
export const expectedEvidence = evidenceKind.exclude([
  "scope_violation",
  "method_substitution",
  "manual_review",
]);
export type ExpectedEvidence = z.infer<typeof expectedEvidence>;

/** The caps that can be raised after approval, by an act of their own. */
export const budget = z.strictObject({
  tokens: z.int().min(1).describe("Declared tokens, over all attempts."),
  spendUsd: z.number().min(0).max(1_000_000).describe("Declared spend, for each attempt."),
  timeSeconds: z.int().min(1).max(ledgerLimits.attemptSeconds).describe("For each attempt."),
  packetBytes: z.int().min(1).max(ledgerLimits.packetBytes),
});
export type Budget = z.infer<typeof budget>;

const globs = z.array(z.string().trim().min(1).max(500)).max(ledgerLimits.listEntries);

export const envelope = budget.extend({
  allowedPaths: globs.min(1),
  excludedPaths: globs.describe("These win over `allowedPaths`."),
  evidence: z.array(expectedEvidence).max(expectedEvidence.options.length),
  automaticRetries: z
    .int()
    .min(0)
    .max(ledgerLimits.automaticRetries)
    .describe("On red CI, or an expired lease."),
  stacking: z
    .boolean()
    .describe("Whether it can be claimed once its dependencies are awaiting verdict."),
});
export type Envelope = z.infer<typeof envelope>;

export const defaultEnvelope: Envelope = {
  tokens: 2_000_000,
  spendUsd: 5,
  timeSeconds: 3600,
  packetBytes: 12_000,
  allowedPaths: ["**"],
  excludedPaths: [
    ".github/workflows/**",
    ".github/actions/**",
    ".gitlab-ci.yml",
    ".gitlab/ci/**",
    ".gitea/workflows/**",
    ".forgejo/workflows/**",
    ".circleci/**",
    ".buildkite/**",
    ".ci/**",
    ".travis.yml",
    "Jenkinsfile",
    "azure-pipelines.yml",
    "bitbucket-pipelines.yml",
  ],
  evidence: [],
  automaticRetries: 0,
  stacking: false,
};

export function budgetOf({ tokens, spendUsd, timeSeconds, packetBytes }: Budget): Budget {
  return { tokens, spendUsd, timeSeconds, packetBytes };
}
