import type { StoredScan } from "../../../adapters/review/scans/scans.ts";
import { iso } from "../../../core/platform/api/shapes.ts";
import type { ScanView } from "../../../core/review/scans/scan.ts";

/** Until the seal, it counts files and tells nothing of what was found in them. */
export function viewScan({ scans: scan, reviews: review }: StoredScan): ScanView {
  const { id, projectId, order, resumes, tally } = scan;
  const { origin, status, stopReason, stopDetail } = review;
  const total = Object.values(tally.files).reduce((sum, count) => sum + count, 0);
  return {
    id,
    projectId,
    origin,
    status,
    stopReason,
    stopDetail,
    order,
    resumes,
    version: review.version || null,
    progress: { ended: total - (tally.files.queued ?? 0), total },
    ...tally,
    practices: review.sealedAt === null ? {} : tally.practices,
    createdAt: iso(review.createdAt),
    endedAt: iso(review.endedAt),
  };
}
