import {
  type ForgeFailure,
  forgeFailure,
  isForgeFailure,
} from "../../../../core/forges/failure.ts";
import type { Forge } from "../../../../core/forges/forge.ts";
import { ignoring, type Manifest } from "../../../../core/review/examine/checkouts/manifest.ts";
import type { CheckoutName } from "../../../../core/review/examine/sources/capture.ts";
import type { Env } from "../../../platform/bindings.ts";
import { type BlobAddress, blobKey, getBlob } from "../../../platform/blobs.ts";
import { StoredCheckout } from "./stored.ts";
import { unpackArchive } from "./unpack.ts";

const claimHoldsMs = 60_000;
const pollMs = 200;

/** What stands at a checkout's key. A repository that is too large is not downloaded twice. */
type Kept = Manifest | ForgeFailure;

/** One sandbox downloads and the others wait. A claim that was abandoned is not waited for. */
async function mayDownload(env: Env, claimKey: string): Promise<boolean> {
  const onlyIf = new Headers({ "if-none-match": "*" });
  if (await env.BLOBS.put(claimKey, "", { onlyIf }).catch(() => null)) return true;

  const held = await env.BLOBS.head(claimKey);
  return held !== null && held.uploaded.getTime() + claimHoldsMs < Date.now();
}

async function download(
  env: Env,
  address: BlobAddress,
  forge: Forge,
  commit: string,
): Promise<Kept> {
  const archive = await forge.archive(commit);
  if (isForgeFailure(archive)) return archive;

  const unpacked = await unpackArchive(env, address.workspaceId, archive.body);
  if ("failed" in unpacked && unpacked.failed !== "too_large") {
    return forgeFailure(unpacked.failed === "cut_short" ? "unknown" : "refused", unpacked.detail);
  }
  const kept = "failed" in unpacked ? forgeFailure("too_large", unpacked.detail) : unpacked;
  await env.BLOBS.put(blobKey(address), JSON.stringify(kept));
  return kept;
}

async function keptAt(
  env: Env,
  address: BlobAddress,
  commit: string | null,
  openForge: () => Promise<Forge | ForgeFailure>,
): Promise<Kept> {
  const claimKey = `${blobKey(address)}.claim`;
  const patienceEndsAt = Date.now() + claimHoldsMs;
  for (;;) {
    const kept = await getBlob(env, address);
    if (kept) return kept.json();
    if (!commit)
      return forgeFailure("not_found", "The uploaded checkout is not here, or has expired.");
    if (Date.now() > patienceEndsAt || (await mayDownload(env, claimKey))) break;
    await scheduler.wait(pollMs);
  }

  try {
    const kept = await getBlob(env, address);
    if (kept) return await kept.json();
    const forge = await openForge();
    return isForgeFailure(forge) ? forge : await download(env, address, forge, commit);
  } finally {
    await env.BLOBS.delete(claimKey);
  }
}

/** Opens a checkout, first streaming it from the forge if nobody has yet. */
export async function openCheckout(
  env: Env,
  workspaceId: string,
  { id, commit, ignored }: CheckoutName,
  openForge: () => Promise<Forge | ForgeFailure>,
): Promise<StoredCheckout | ForgeFailure> {
  const address: BlobAddress = { workspaceId, shelf: "checkouts", digest: id };
  const kept = await keptAt(env, address, commit, openForge);
  if (isForgeFailure(kept)) return kept;

  return new StoredCheckout(ignoring(kept, ignored), async (digest) => {
    const pack = await getBlob(env, { ...address, digest });
    if (pack) return pack.json();

    // Retention took a pack. Without its manifest, the next run fetches the checkout afresh.
    await env.BLOBS.delete(blobKey(address));
    throw new Error("part of the checkout has expired");
  });
}
