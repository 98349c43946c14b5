import type { ChangedFiles } from "../../core/forges/code.ts";
import { type Answer, isForgeFailure } from "../../core/forges/failure.ts";
import type { Forge } from "../../core/forges/forge.ts";
import { workAddress } from "../../core/forges/record.ts";
import type { Attempt } from "../../core/ledger/attempts/attempt.ts";
import type { Diff } from "../../core/platform/diffs/diff.ts";
import { itemIdOf } from "../../core/platform/item.ts";
import type { StoredWork } from "../../core/review/intake/state.ts";
import { workBranchOf } from "../../core/witness/release.ts";
import type { Env } from "../platform/bindings.ts";
import { getBlob } from "../platform/blobs.ts";
import type { Database } from "../platform/database.ts";
import { findItem } from "../platform/items.ts";
import type { ItemRow } from "../platform/tables.ts";
import type { CommitPlace } from "./evidence.ts";

export interface ChangeName extends Pick<Attempt, "pullRequest" | "base"> {
  head: string;
  /** The project's setting. */
  targetBranch: string | null;
}

async function wholeChange(forge: Forge, name: ChangeName): Answer<ChangedFiles> {
  if (name.pullRequest !== null) return forge.changedFiles(name.pullRequest);

  const branch = await workBranchOf(forge, name.targetBranch);
  return isForgeFailure(branch) ? branch : forge.compare(branch, name.head);
}

function sizeOf({ files }: ChangedFiles): number {
  return files.reduce((sum, { additions, deletions }) => sum + additions + deletions + 1, 0);
}

/**
 * What an attempt adds. A stacked attempt's pull request shows the work beneath it too, until that
 * is merged and taken in; so of the two ways to see its own part, the smaller is the right one.
 */
export async function readChange(forge: Forge, name: ChangeName): Answer<ChangedFiles> {
  const whole = await wholeChange(forge, name);
  if (!name.base || isForgeFailure(whole)) return whole;

  const own = await forge.compare(name.base.head, name.head);
  if (isForgeFailure(own)) return own;
  return own.mergeBase === name.base.head && sizeOf(own) < sizeOf(whole) ? own : whole;
}

/** With no forge, a commit range that a member sent under the head's SHA stands in for the pull request. */
export function findSuppliedRange(db: Database, place: CommitPlace): Promise<ItemRow | undefined> {
  const address = workAddress(place, "commit_range", `supplied:${place.commitSha}`);
  return findItem(db, place.workspaceId, itemIdOf(address));
}

export async function suppliedDiff(env: Env, range: ItemRow | undefined): Promise<Diff | null> {
  const digest = (range?.state as StoredWork | null | undefined)?.record?.supplied.diff;
  const stored =
    range &&
    digest &&
    (await getBlob(env, { workspaceId: range.workspaceId, shelf: "sources", digest }));
  return stored ? stored.json<Diff>() : null;
}
