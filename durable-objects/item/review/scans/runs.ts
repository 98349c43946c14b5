import { eq } from "drizzle-orm";
import type { Statement } from "../../../../adapters/platform/database.ts";
import { addressOf } from "../../../../adapters/platform/items.ts";
import { updateReview } from "../../../../adapters/review/examine/reviews.ts";
import { scans } from "../../../../adapters/review/scans/tables.ts";
import { dropOldInventories, sealScanFiles } from "../../../../adapters/review/scans/writes.ts";
import { renewEveryMs } from "../../../../core/review/examine/run.ts";
import { afterFailure } from "../../../../core/review/intake/lease.ts";
import type { RunFailure } from "../../../../core/review/intake/state.ts";
import { type OpenScan, type ScanState, scanTask } from "../../../../core/review/scans/commands.ts";
import {
  countUnreached,
  endedEntry,
  type ScanStop,
  scanStatus,
} from "../../../../core/review/scans/tally.ts";
import type { LocalValues, Turn } from "../../platform/kind.ts";

export type ScanTurn = Turn<ScanState>;

const silenceMs = 4 * renewEveryMs;

export function scanDueAt({ open }: ScanState, local: LocalValues): number | null {
  if (!open) return null;
  if (open.phase === "waiting") return open.at;
  return Math.max(open.at, local.get<number>("heardAt") ?? 0) + silenceMs;
}

export function storeTally({ db }: ScanTurn, { id, tally }: OpenScan): Statement[] {
  return [db.update(scans).set({ tally }).where(eq(scans.id, id))];
}

export function sendRun(turn: ScanTurn, scan: OpenScan): void {
  Object.assign(scan, { epoch: scan.epoch + 1, phase: "sent", at: turn.now, progressed: false });
  const { id: scanId, epoch } = scan;
  turn.write(updateReview(turn.db, scanId, { epoch }));
  turn.dispatch(scanTask, {
    sandbox: scanId,
    key: `${scanId}/${epoch}`,
    payload: { item: addressOf(turn.item), scanId, epoch },
  });
}

/** Whatever was staged is kept, however the scan ends, so that resuming it pays for nothing twice. */
export async function sealScan(
  turn: ScanTurn,
  scan: OpenScan,
  stop: ScanStop | null,
): Promise<void> {
  const { db, item, state, now } = turn;
  const { id, epoch, tally, listed } = scan;
  const status = scanStatus(tally, stop);
  countUnreached(tally);
  state.open = null;
  if (listed) state.lastListedId = id;

  const { workspaceId, projectId } = item;
  const shared = { workspaceId, projectId, itemId: item.id, reviewId: id, epoch, createdAt: now };
  turn.write(
    ...sealScanFiles(db, { ...shared, version: listed?.version ?? "" }, stop?.reason ?? null),
    ...storeTally(turn, scan),
    updateReview(db, id, {
      status,
      epoch: epoch + 1,
      sealedAt: now,
      endedAt: now,
      stopReason: stop?.reason ?? null,
      stopDetail: stop?.detail ?? null,
      practices: scan.entries.map((entry) => endedEntry(entry, tally, stop)),
    }),
    ...(await dropOldInventories(db, projectId ?? "")),
  );
  turn.log("scan_ended", { scanId: id, status, reason: stop?.reason ?? null });
}

export async function failRun(turn: ScanTurn, scan: OpenScan, failure: RunFailure): Promise<void> {
  const { reason, detail } = failure;
  const next = afterFailure(scan, failure);
  if (!next) return sealScan(turn, scan, { reason, detail });

  const { waitMs, ...spent } = next;
  Object.assign(scan, { ...spent, epoch: scan.epoch + 1, phase: "waiting", at: turn.now + waitMs });
  const waiting = { status: "queued" as const, stopReason: reason, stopDetail: detail };
  turn.write(updateReview(turn.db, scan.id, { ...waiting, epoch: scan.epoch }));
}

/** A run that never began was lost in the queue, which is no fault of the scan's. */
export async function advanceScan(turn: ScanTurn): Promise<void> {
  const scan = turn.state.open;
  if (!scan) return;
  if (scan.phase === "waiting") return sendRun(turn, scan);

  const cause = scan.phase === "sent" ? "outage" : "fault";
  await failRun(turn, scan, { cause, reason: "lease_expired", detail: "The run fell silent." });
}
