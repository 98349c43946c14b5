import * as z from "zod";
import { httpUrl } from "../platform/api/shapes.ts";
import { daySeconds } from "../platform/time.ts";
import { severity } from "../review/examine/observation.ts";

const checkNames = z.array(z.string().trim().min(1).max(255)).max(50);

export const witnessSettings = z.strictObject({
  publish: z
    .boolean()
    .describe(
      "Write the check assay/evidence on every pull request, and a comment on an attempt's.",
    ),
  reviewCheck: z.boolean().describe("Write the check assay/review on every pull request."),
  reviewFailsOn: z
    .enum([...severity.options, "never"])
    .describe("The least severity of an open problem that fails assay/review."),
  passkeyRequired: z.boolean().describe("Each verdict must be confirmed with a passkey."),
  liveUrl: httpUrl.nullable().describe("An address that answers with the deployed commit."),
  targetBranch: z
    .string()
    .trim()
    .min(1)
    .max(255)
    .nullable()
    .describe("The branch that the work is for. Null means the repository's default branch."),
  evidenceDeadlineSeconds: z
    .int()
    .min(1)
    .max(7 * daySeconds)
    .describe("How long Assay waits for a head's evidence."),
  requiredChecks: checkNames.describe(
    "If any are named, Assay waits for these CI checks and counts no others. A last * matches any ending.",
  ),
  ignoredChecks: checkNames.describe("CI checks that neither delay the verdict nor make CI red."),
});
export type WitnessSettings = z.infer<typeof witnessSettings>;

export const defaultWitnessSettings: WitnessSettings = {
  publish: false,
  reviewCheck: false,
  reviewFailsOn: "major",
  passkeyRequired: false,
  liveUrl: null,
  targetBranch: null,
  evidenceDeadlineSeconds: 3600,
  requiredChecks: [],
  ignoredChecks: [],
};
