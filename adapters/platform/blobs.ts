import pLimit from "p-limit";
import { sha256 } from "../../core/platform/digest.ts";
import { callsPerSandbox } from "../../core/platform/task.ts";
import type { Env } from "./bindings.ts";
import { logFailure } from "./log.ts";

/** What the bytes are for. Retention is set by shelf. */
export type Shelf = "sources" | "checkouts" | "context" | "evidence" | "records";

export interface BlobAddress {
  workspaceId: string;
  shelf: Shelf;
  digest: string;
}

export function blobKey({ workspaceId, shelf, digest }: BlobAddress): string {
  return `${workspaceId}/${shelf}/${digest}`;
}

/** Stores bytes under their SHA-256, which it returns. */
export async function putBlob(
  env: Env,
  workspaceId: string,
  shelf: Shelf,
  content: string | Uint8Array,
): Promise<string> {
  const digest = sha256(content);
  const key = blobKey({ workspaceId, shelf, digest });
  try {
    await env.BLOBS.put(key, content);
  } catch (error) {
    // R2 takes one write a second for a key. Whoever won that race wrote the same bytes.
    if (!(await env.BLOBS.head(key))) throw error;
  }
  return digest;
}

export function getBlob(env: Env, address: BlobAddress): Promise<R2ObjectBody | null> {
  return env.BLOBS.get(blobKey(address));
}

/** A blob that is part of an item's records, and goes when the item does. */
export function itemBlobKey(workspaceId: string, itemId: string, name: string): string {
  return blobKey({ workspaceId, shelf: "records", digest: `${itemId}.${name}` });
}

/** The JSON list in each of these blobs. Removal takes a blob before its row, so one may be gone. */
export function readItemBlobs<Entry>(env: Env, keys: Iterable<string>): Promise<Entry[][]> {
  return pLimit(callsPerSandbox).map(keys, async (key) => {
    const entries = await (await env.BLOBS.get(key))?.json<Entry[]>();
    if (!entries) logFailure("records.body_missing", "no blob", { key });
    return entries ?? [];
  });
}

export async function deleteItemBlobs(
  env: Env,
  workspaceId: string,
  itemId: string,
): Promise<void> {
  for (let more = true; more; ) {
    const page = await env.BLOBS.list({ prefix: itemBlobKey(workspaceId, itemId, "") });
    if (page.objects.length > 0) await env.BLOBS.delete(page.objects.map(({ key }) => key));
    more = page.truncated;
  }
}
