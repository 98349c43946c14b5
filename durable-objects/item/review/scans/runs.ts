import { eq } from "drizzle-orm";
import type { Statement } from "../../../../adapters/platform/database.ts";
import { newId } from "../../../../adapters/platform/ids.ts";
import { addressOf } from "../../../../adapters/platform/items.ts";
import {
  insertReview,
  reviseReview,
  updateReview,
} from "../../../../adapters/review/examine/reviews.ts";
import { reviewPolicy } from "../../../../adapters/review/practices/practices.ts";
import { scans } from "../../../../adapters/review/scans/tables.ts";
import { dropOldInventories, sealScanFiles } from "../../../../adapters/review/scans/writes.ts";
import { type Refusal, refuse } from "../../../../core/platform/api/refusal.ts";
import type { PracticeEntry } from "../../../../core/review/examine/review.ts";
import { renewEveryMs } from "../../../../core/review/examine/run.ts";
import { afterFailure } from "../../../../core/review/intake/lease.ts";
import type { RunFailure } from "../../../../core/review/intake/state.ts";
import { selectsForScan } from "../../../../core/review/practices/resolve.ts";
import {
  type OpenScan,
  type ScanRun,
  type ScanStart,
  type ScanState,
  scanTask,
} from "../../../../core/review/scans/commands.ts";
import { scanOrder } from "../../../../core/review/scans/scan.ts";
import {
  countUnreached,
  emptyTally,
  endedEntry,
  type ScanStop,
  scanStatus,
} from "../../../../core/review/scans/tally.ts";
import { Lease } from "../../platform/deadlines.ts";
import type { LocalValues, Step } from "../../platform/kind.ts";
import { waitForNextRun } from "../intake/runs.ts";

type ScanStep = Step<ScanState>;

const silenceMs = 4 * renewEveryMs;

export const lease = new Lease({
  lost: "This run of the scan has ended.",
  runOf: ({ state: { open } }: ScanStep, { scanId }: ScanRun) =>
    open?.id === scanId ? open : null,
  renew: ({ local, now }) => local.put("heardAt", now),
});

export function scanDueAt({ open }: ScanState, local: LocalValues): number | null {
  if (!open) return null;
  if (open.phase === "waiting") return open.at;
  return Math.max(open.at, local.get<number>("heardAt") ?? 0) + silenceMs;
}

export function storeTally({ db }: ScanStep, { id, tally }: OpenScan): Statement[] {
  return [db.update(scans).set({ tally }).where(eq(scans.id, id))];
}

export function sendRun(step: ScanStep, scan: OpenScan): void {
  Object.assign(scan, { epoch: scan.epoch + 1, phase: "sent", at: step.now, progressed: false });
  const { id: scanId, epoch } = scan;
  step.write(updateReview(step.db, scanId, { epoch }));
  step.dispatch(scanTask, {
    sandbox: scanId,
    key: `${scanId}/${epoch}`,
    payload: { item: addressOf(step.item), scanId, epoch },
  });
}

/** Whatever was staged is kept, however the scan ends, so that resuming it pays for nothing twice. */
export async function sealScan(
  step: ScanStep,
  scan: OpenScan,
  stop: ScanStop | null,
): Promise<void> {
  const { db, item, state, now } = step;
  const { id, epoch, tally, listed } = scan;
  const status = scanStatus(tally, stop);
  countUnreached(tally);
  state.open = null;
  if (listed) state.lastListedId = id;

  const { workspaceId, projectId } = item;
  const shared = { workspaceId, projectId, itemId: item.id, reviewId: id, epoch, createdAt: now };
  step.write(
    ...sealScanFiles(db, { ...shared, version: listed?.version ?? "" }, stop?.reason ?? null),
    ...storeTally(step, scan),
    ...reviseReview(db, workspaceId, id, {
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
  step.log("scan_ended", { scanId: id, status, reason: stop?.reason ?? null });
}

export async function failRun(step: ScanStep, scan: OpenScan, failure: RunFailure): Promise<void> {
  const { reason, detail } = failure;
  const next = afterFailure(scan, failure);
  if (!next) return sealScan(step, scan, { reason, detail });

  waitForNextRun(step, scan, failure, next);
}

/** A run that never began was lost in the queue, which is no fault of the scan's. */
export async function advanceScan(step: ScanStep): Promise<void> {
  const scan = step.state.open;
  if (!scan) return;
  if (scan.phase === "waiting") return sendRun(step, scan);

  const cause = scan.phase === "sent" ? "outage" : "fault";
  await failRun(step, scan, { cause, reason: "lease_expired", detail: "The run fell silent." });
}

export async function startScan(
  step: ScanStep,
  start: ScanStart,
): Promise<{ scanId: string } | Refusal> {
  const { db, item, state, now } = step;
  if (state.open) {
    const scanId = state.open.id;
    return refuse("conflict", "scan_in_progress", `The project's scan ${scanId} has not ended.`, {
      scanId,
    });
  }

  const { workspaceId, projectId } = item;
  const order = scanOrder.parse(start.order ?? {});
  const { practices, scope } = await reviewPolicy(db, workspaceId, projectId, order.practices);
  if (!scope.reviewed) {
    return refuse(
      "unprocessable",
      "project_out_of_scope",
      "The project is outside the review scope.",
    );
  }

  const selected = practices.filter(
    ({ practice, definition }) =>
      selectsForScan(definition) && (order.practices?.includes(practice) ?? true),
  );
  const slugs = selected.map(({ practice }) => practice);
  const unknown = order.practices?.find((practice) => !slugs.includes(practice));
  if (unknown || slugs.length === 0) {
    const detail = unknown
      ? `"${unknown}" is not a practice that is on for files.`
      : "No practice is on for files.";
    return refuse("unprocessable", "no_practice_selected", detail);
  }

  const id = newId("rev");
  const entries = selected.map(
    ({ practice, versionId, reviewDigest }): PracticeEntry => ({
      practice,
      versionId,
      reviewDigest,
      status: "queued",
      reason: null,
      detail: null,
      observationId: null,
    }),
  );
  const scan: OpenScan = {
    id,
    order,
    entries,
    ignored: scope.ignorePaths,
    readPaths: scope.readPaths,
    previousId: state.lastListedId,
    listed: null,
    tally: emptyTally(slugs),
    halt: null,
    epoch: 0,
    phase: "waiting",
    at: now,
    progressed: false,
    retriesSpent: 0,
    setbacks: 0,
  };
  state.open = scan;

  const { origin, resumes = null, by } = start;
  step.describe({ title: "Repository scans", url: null });
  step.log("scan_started", { scanId: id, origin, resumes }, by);
  step.write(
    ...insertReview(
      db,
      {
        id,
        workspaceId,
        projectId,
        itemId: item.id,
        kind: "scan",
        version: "",
        origin,
        status: "queued",
        epoch: 0,
        createdAt: now,
      },
      entries,
    ),
    db.insert(scans).values({
      id,
      workspaceId,
      projectId: projectId ?? "",
      order,
      resumes,
      tally: scan.tally,
      inventoryKept: true,
    }),
  );
  sendRun(step, scan);
  return { scanId: id };
}
