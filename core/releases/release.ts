import * as z from "zod";
import { iso, timestamp } from "../api/shapes.ts";
import type { TaskType } from "../sandboxes/task.ts";
import { mask } from "../sources/masking.ts";
import type { Poll } from "../witness/polling.ts";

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

export function awaitsMerge(state: ReleaseState): boolean {
  return state === "queued" || state === "taken" || state === "waiting_for_person";
}

export const releaseView = z
  .object({
    id: z.string(),
    requirementId: z.string(),
    reference: z.string(),
    constat: z.int(),
    state: releaseState,
    reason: z.string().nullable().describe("Why it waits, was refused or was waived."),
    pullRequest: z.int().nullable(),
    head: z.string().nullable().describe("The newest head known to hold the accepted patch."),
    mergeCommit: z.string().nullable(),
    liveCommit: z.string().nullable(),
    updatedAt: timestamp,
    executionAuthorized: z.literal(false),
  })
  .meta({ id: "Release" });
export type ReleaseView = z.infer<typeof releaseView>;

export const takenRelease = releaseView.extend({
  targetBranch: z.string().nullable().describe("Where to merge it. Null is the default branch."),
});
export type TakenRelease = z.infer<typeof takenRelease>;

export interface ReleaseFacts extends Omit<ReleaseView, "updatedAt" | "executionAuthorized"> {
  updatedAt: number;
}

export interface Release extends ReleaseFacts {
  patch: string | null;
  /** The pull request's target when `head` was seen to hold the patch. Its diff depends on both. */
  target?: string | null | undefined;
  /** Its pull request targets, or was merged into, another branch than the work is for. */
  astray?: boolean;
  /** How often in a row the forge has told a runner to try later. */
  deferrals?: number;
  taken: { by: string; until: number } | null;
  /** When the merge was seen. The watch for `live` ends some days later. */
  mergedAt: number | null;
  poll: Poll;
}

export function releaseFacts(release: ReleaseFacts): ReleaseFacts {
  const { id, requirementId, reference, constat, state, reason, pullRequest, head } = release;
  const { mergeCommit, liveCommit, updatedAt } = release;
  return {
    ...{ id, requirementId, reference, constat, state, reason, pullRequest, head },
    ...{ mergeCommit, liveCommit, updatedAt },
  };
}

export function viewRelease(release: ReleaseFacts): ReleaseView {
  return {
    ...releaseFacts(release),
    updatedAt: iso(release.updatedAt),
    executionAuthorized: false,
  };
}

/** A runner's word on a release that it took. Only the forge's makes one `merged`. */
export const releaseReport = z.strictObject({
  outcome: z.enum(["merge_requested", "waiting_for_person", "handed_back", "deferred"]),
  reason: z.string().trim().max(1000).overwrite(mask).optional(),
});
export type ReleaseReport = z.infer<typeof releaseReport>;

export interface ReleaseOrder {
  requirementId: string;
  releaseId: string;
  number: number;
}

export const releaseTask: TaskType<ReleaseOrder> = { name: "release_look", queue: "RUNS" };

/** What a sandbox saw of a release. */
export type ReleaseSight =
  | { saw: "nothing"; detail: string }
  | { saw: "open"; head: string; target: string | null; stray: string | null }
  | { saw: "merged_elsewhere"; target: string; workBranch: string }
  | { saw: "closed" }
  | { saw: "changed"; head: string }
  | { saw: "merged"; mergeCommit: string; liveCommit: string | null; notLive: string | null };
