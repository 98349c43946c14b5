import { checkoutAt } from "../../../adapters/checkouts/open.ts";
import { isWithholding } from "../../../core/admission/admit.ts";
import { type Answer, isForgeFailure } from "../../../core/forges/failure.ts";
import { scanLimits } from "../../../core/limits/scans.ts";
import type { OpenScan } from "../../../core/scans/commands.ts";
import { inventoryOf } from "../../../core/scans/inventory.ts";
import type { ScanFile } from "../../../core/scans/scan.ts";
import type { Withholding } from "../../../core/sources/capture.ts";
import { withholding } from "../../../core/sources/readiness.ts";
import { unlessPassing } from "../measure/setback.ts";
import type { Site } from "../measure/site.ts";

type Listed = NonNullable<OpenScan["listed"]>;

async function resolve(site: Site, { order, ignored }: OpenScan): Answer<Listed> {
  if (order.checkout) {
    const checkout = { id: order.checkout, commit: null, ignored };
    return { version: order.ref ?? order.checkout.slice(0, 40), checkout };
  }

  const forge = await site.forge();
  if (isForgeFailure(forge)) return forge;
  const repository = order.ref ? { defaultBranch: order.ref } : await forge.repository();
  if (isForgeFailure(repository)) return repository;
  const commit = await forge.commit(repository.defaultBranch);
  if (isForgeFailure(commit)) return commit;
  return { version: commit.sha, checkout: checkoutAt(site.projectId ?? "", commit.sha, ignored) };
}

/** Fixes the commit that a scan reads, and lists its files. */
export async function takeInventory(
  site: Site,
  scan: OpenScan,
): Promise<(Listed & { files: ScanFile[] }) | Withholding> {
  const listed = unlessPassing(await resolve(site, scan));
  if (isForgeFailure(listed)) return withholding("source_unavailable", listed.detail);
  const checkout = await site.checkout(listed.checkout);
  if (isWithholding(checkout)) return checkout;

  const files = inventoryOf(checkout.manifest, scan.order.paths);
  const pairs = files.filter(({ state }) => state === "queued").length * scan.entries.length;
  return pairs > scanLimits.pairs ? withholding("scan_too_large") : { ...listed, files };
}
