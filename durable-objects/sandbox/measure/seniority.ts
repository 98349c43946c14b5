import { blobKey } from "../../../adapters/blobs/blobs.ts";
import type { DiffFile } from "../../../core/diffs/diff.ts";
import { sha256 } from "../../../core/digests/digest.ts";
import type { Place } from "./site.ts";

/**
 * The paths of a change, with the files that have stood unchanged for longest first. Prompts keep
 * that order, so the review after a push finds the last one's prefix in the provider's cache. The
 * earlier order is only a hint: without it, files come as the diff lists them.
 */
export async function bySeniority(
  { env, workspaceId }: Place,
  itemId: string,
  files: DiffFile[],
): Promise<string[]> {
  const key = blobKey({ workspaceId, shelf: "sources", digest: sha256(`seniority ${itemId}`) });
  const earlier = (await (await env.BLOBS.get(key))?.json<string[]>()) ?? [];
  const ranks = new Map(earlier.map((digest, rank) => [digest, rank]));

  const ranked = files
    .map((file) => ({ path: file.path, digest: sha256(JSON.stringify(file)) }))
    .sort((a, b) => (ranks.get(a.digest) ?? ranks.size) - (ranks.get(b.digest) ?? ranks.size));
  await env.BLOBS.put(key, JSON.stringify(ranked.map(({ digest }) => digest))).catch(() => null);
  return ranked.map(({ path }) => path);
}
