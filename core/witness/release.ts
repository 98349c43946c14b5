import * as z from "zod";
import type { ChangedFile } from "../forges/code.ts";
import { type Answer, isForgeFailure } from "../forges/failure.ts";
import type { Forge } from "../forges/forge.ts";
import { type ReleaseState, releaseState } from "../ledger/requirements/requirement.ts";
import { iso, timestamp } from "../platform/api/shapes.ts";
import { digestOf } from "../platform/digest.ts";
import { mask } from "../platform/masking/masking.ts";
import type { TaskType } from "../platform/task.ts";
import type { Poll } from "./polling.ts";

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

interface ReleaseFacts extends Omit<ReleaseView, "updatedAt" | "executionAuthorized"> {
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
    id,
    requirementId,
    reference,
    constat,
    state,
    reason,
    pullRequest,
    head,
    mergeCommit,
    liveCommit,
    updatedAt,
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

/** The branch that the work is for. An admin names it, and never the change itself. */
export async function workBranchOf(forge: Forge, targetBranch: string | null): Answer<string> {
  if (targetBranch !== null) return targetBranch;
  const repository = await forge.repository();
  return isForgeFailure(repository) ? repository : repository.defaultBranch;
}

interface Aim {
  target?: string | null | undefined;
  workBranch?: string | null | undefined;
}

/** Said when a pull request would be merged into another branch than the work is for. */
export function strayTarget(pullRequest: Aim | null): string | null {
  const { target, workBranch } = pullRequest ?? {};
  if (!target || !workBranch || target === workBranch) return null;
  return `The pull request targets ${target}, and the work is for ${workBranch}. Only a merge into ${workBranch} counts.`;
}

const labelled =
  /(?:commit|sha|revision|version|build)[^\n\da-z]{0,12}(?:[a-z_]{0,40}[^\n\da-z]{1,12})?\b([\da-f]{7,40})\b/gi;
const whole = /\b[\da-f]{40}\b/gi;
const candidatesTried = 3;

/** The commits that a deployment's answer may be naming, likeliest first. */
export function commitsNamedIn(text: string): string[] {
  const alone = /^\s*([\da-f]{7,40})\s*$/i.exec(text)?.[1];
  const named = [...text.matchAll(labelled)].flatMap((match) => match[1] ?? []);
  const found = [...(alone ? [alone] : []), ...named, ...(text.match(whole) ?? [])];
  return [...new Set(found.map((commit) => commit.toLowerCase()))].slice(0, candidatesTried);
}

/** The changed lines with one neighbour on each side, which pins where they sit but not at what number. */
function pinnedLines(patch: string): string[] {
  const lines = patch.replace(/\n$/, "").split("\n");
  const changed = (index: number): boolean => /^[+-]/.test(lines[index] ?? "");
  return lines.filter(
    (line, index) =>
      !line.startsWith("@@") && (changed(index - 1) || changed(index) || changed(index + 1)),
  );
}

/**
 * What stays the same through a rebase or a squash, and changes with any edit. It reads the forge's
 * own text, unmasked and with its whitespace. `contents` holds a digest for each file with no patch.
 */
export function acceptedPatch(files: ChangedFile[], contents: Map<string, string>): string {
  const described = files.map(({ path, previousPath, status, patch }) => {
    const change = patch === null ? (contents.get(path) ?? null) : pinnedLines(patch);
    return digestOf({ path, previousPath, status, change });
  });
  return digestOf(described.sort());
}
