import { unlessPassing } from "../../../../adapters/review/examine/examination/setback.ts";
import {
  faultsOf,
  noteReading,
  readFollowed,
} from "../../../../adapters/review/practices/following.ts";
import { isForgeFailure } from "../../../../core/forges/failure.ts";
import type { WorkRecord } from "../../../../core/forges/record.ts";
import type { Site } from "./site.ts";

/**
 * Brings a project's practices up to its default branch, and gives the files that cannot be used.
 * Null if the project does not follow its repository's.
 */
export async function catchUpPractices(
  site: Site,
  { state }: WorkRecord,
): Promise<ReturnType<typeof faultsOf> | null> {
  const { db } = site;
  const { following: before } = await site.surroundings();
  if (!before) return null;
  // The default branch now holds a merged change, which must not choose how its merge is judged.
  if (state === "merged") return faultsOf(before);

  const read = unlessPassing(await readFollowed(db, await site.forge(), before, Date.now()));
  if (isForgeFailure(read)) return faultsOf({ ...before, fault: read.detail });
  if (read.following !== before)
    await db.batch([noteReading(db, read.following), ...read.versions]);
  return faultsOf(read.following);
}
