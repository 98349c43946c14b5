import { and, eq, type SQL, sql } from "drizzle-orm";
import type { Manifest } from "../../../core/review/examine/checkouts/manifest.ts";
import { checkoutAt } from "../../../core/review/examine/sources/capture.ts";
import { occasions } from "../../forges/tables.ts";
import type { Env } from "../../platform/bindings.ts";
import { blobKey } from "../../platform/blobs.ts";
import { among, type Database } from "../../platform/database.ts";
import type { FoundItem } from "../../platform/items.ts";
import { items } from "../../platform/tables.ts";
import { reviews } from "../../review/examine/tables.ts";

const blobsPerStep = 100;
const blobsPerDelete = 1000;
/** A blob is stored a moment before the row that names it. */
const namedWithinMs = 2000;

const suppliedNow = sql`${items.state} -> '$.record.supplied'`;
const suppliedThen = sql`${occasions.record} -> '$.supplied'`;

/** Removes the copies of the repository that were taken at these items' versions. */
export async function deleteCheckouts(
  env: Env,
  db: Database,
  workspaceId: string,
  found: FoundItem[],
): Promise<void> {
  const ids = found.map(({ id }) => id);
  const uploadIn = (supplied: SQL) => ({ digest: sql<string | null>`${supplied} ->> 'checkout'` });
  const [reviewed, current, retained] = await db.batch([
    db
      .selectDistinct({ projectId: reviews.projectId, version: reviews.version })
      .from(reviews)
      .where(among(reviews.itemId, ids)),
    db.selectDistinct(uploadIn(suppliedNow)).from(items).where(among(items.id, ids)),
    db.selectDistinct(uploadIn(suppliedThen)).from(occasions).where(among(occasions.itemId, ids)),
  ]);

  const checkouts = reviewed.flatMap(({ projectId, version }) =>
    projectId ? checkoutAt(projectId, version, []).id : [],
  );
  for (const digest of new Set([...current, ...retained].flatMap((row) => row.digest ?? []))) {
    const upload = await env.BLOBS.get(blobKey({ workspaceId, shelf: "sources", digest }));
    if (upload) checkouts.push(await upload.json<string>());
  }

  const keyOf = (digest: string): string => blobKey({ workspaceId, shelf: "checkouts", digest });
  for (const id of checkouts) {
    const manifest = await (await env.BLOBS.get(keyOf(id)))?.json<Partial<Manifest>>();
    // The manifest goes last, so that a step that is cut off can still find the packs.
    const keys = manifest ? [...(manifest.packs ?? []), id].map(keyOf) : [];
    while (keys.length > 0) await env.BLOBS.delete(keys.splice(0, blobsPerDelete));
  }
}

async function usesOf(
  db: Database,
  workspaceId: string,
  digests: string[],
): Promise<{ captured: Set<string | null>; supplied: Set<string> }> {
  const suppliedTo = (table: typeof items | typeof occasions, supplied: SQL) =>
    db
      .selectDistinct({ digest: sql<string>`source.value` })
      .from(sql`${table}, json_each(${supplied}) source`)
      .where(
        and(
          eq(table.workspaceId, workspaceId),
          sql`source.value in (select value from json_each(${JSON.stringify(digests)}))`,
        ),
      );
  const [captures, current, retained] = await db.batch([
    db
      .selectDistinct({ digest: reviews.captureDigest })
      .from(reviews)
      .where(and(eq(reviews.workspaceId, workspaceId), among(reviews.captureDigest, digests))),
    suppliedTo(items, suppliedNow),
    suppliedTo(occasions, suppliedThen),
  ]);
  return {
    captured: new Set(captures.map(({ digest }) => digest)),
    supplied: new Set([...current, ...retained].map(({ digest }) => digest)),
  };
}

/**
 * Goes through one page of the `sources` shelf, and gives the key to go on from. Nothing records
 * whose words are in a remembered answer, or in the capture of a run that left no review. So a blob
 * stays only if it was supplied with other work, or is a review's capture with none of `names` in it.
 */
export async function sweepSources(
  env: Env,
  db: Database,
  workspaceId: string,
  { names, afterBlob }: { names: string[]; afterBlob: string | undefined },
): Promise<string | undefined> {
  const prefix = blobKey({ workspaceId, shelf: "sources", digest: "" });
  const page = await env.BLOBS.list({ prefix, startAfter: afterBlob, limit: blobsPerStep });
  const newestAt = Math.max(0, ...page.objects.map(({ uploaded }) => uploaded.getTime()));
  const waitMs = Math.min(newestAt + namedWithinMs - Date.now(), namedWithinMs);
  if (waitMs > 0) await scheduler.wait(waitMs);

  const digests = page.objects.map(({ key }) => key.slice(prefix.length));
  const { captured, supplied } = await usesOf(db, workspaceId, digests);
  const doomed: string[] = [];
  for (const digest of digests.filter((one) => !supplied.has(one))) {
    const text = captured.has(digest) ? await (await env.BLOBS.get(prefix + digest))?.text() : null;
    if (!text || names.some((name) => text.includes(name))) doomed.push(prefix + digest);
  }
  if (doomed.length > 0) await env.BLOBS.delete(doomed);
  return page.truncated ? (page.objects.at(-1)?.key ?? afterBlob) : undefined;
}
