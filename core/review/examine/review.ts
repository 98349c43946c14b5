import * as z from "zod";
import { type Admitted, citation } from "./observation.ts";

export const reviewStatus = z.enum([
  "queued",
  "running",
  "complete",
  "partial",
  "failed",
  "cancelled",
]);
export type ReviewStatus = z.infer<typeof reviewStatus>;

export function hasEnded(status: ReviewStatus): boolean {
  return status !== "queued" && status !== "running";
}

export const reviewOrigin = z.enum(["event", "request", "schedule", "backfill"]);
export type ReviewOrigin = z.infer<typeof reviewOrigin>;

/** Where one practice stands in a review. Whatever is not an answer carries its reason. */
export const practiceEntry = z.object({
  practice: z.string(),
  versionId: z.string(),
  reviewDigest: z.string(),
  status: z.enum(["queued", "running", "staged", "done", "reused", "withheld"]),
  reason: z.string().nullable(),
  detail: z.string().nullable(),
  observationId: z.string().nullable(),
  moves: z
    .record(z.string(), z.array(citation))
    .optional()
    .describe("By identity: the citations of a reused problem whose lines have since moved."),
});
export type PracticeEntry = z.infer<typeof practiceEntry>;

/** An entry as a review's record keeps it. */
export type ListedPractice = Omit<PracticeEntry, "reviewDigest">;

/** How one practice ended in a run. */
export type PracticeResult = { practice: string } & (
  | { status: "staged"; admitted: Admitted }
  | { status: "reused"; observationId: string; moves?: PracticeEntry["moves"] }
  | {
      status: "withheld";
      reason: string;
      detail: string;
      /** True when Assay meant to look and could not, which makes the review partial. */
      shortfall: boolean;
    }
);
