import type { Diff } from "../../core/diffs/diff.ts";
import { itemIdOf } from "../../core/items/item.ts";
import { workAddress } from "../../core/work/record.ts";
import type { WorkState } from "../../core/work/state.ts";
import { getBlob } from "../blobs/blobs.ts";
import type { Env } from "../platform/bindings.ts";
import type { Database } from "../records/database.ts";
import type { CommitPlace } from "../records/evidence/uploads.ts";
import { findItem } from "../records/items/items.ts";
import type { ItemRow } from "../records/items/tables.ts";

/** With no forge, a commit range that a member sent under the head's SHA stands in for the pull request. */
export function findSuppliedRange(db: Database, place: CommitPlace): Promise<ItemRow | undefined> {
  const address = workAddress(place, "commit_range", `supplied:${place.commitSha}`);
  return findItem(db, place.workspaceId, itemIdOf(address));
}

export async function suppliedDiff(env: Env, range: ItemRow | undefined): Promise<Diff | null> {
  const digest = (range?.state as WorkState | null | undefined)?.record?.supplied.diff;
  const stored =
    range &&
    digest &&
    (await getBlob(env, { workspaceId: range.workspaceId, shelf: "sources", digest }));
  return stored ? stored.json<Diff>() : null;
}
