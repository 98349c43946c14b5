import { reviseReview, updateReview } from "../../../../adapters/review/examine/reviews.ts";
import { stillQueued } from "../../../../adapters/review/scans/scans.ts";
import { storeScanFiles } from "../../../../adapters/review/scans/writes.ts";
import { refuse } from "../../../../core/platform/api/refusal.ts";
import { explain } from "../../../../core/review/examine/admission/reasons.ts";
import type { OpenScan, ScanCommands, ScanState } from "../../../../core/review/scans/commands.ts";
import { exclusionsIn } from "../../../../core/review/scans/inventory.ts";
import { countEnded, countListed, ifItWithheld } from "../../../../core/review/scans/tally.ts";
import type { ItemKind } from "../../platform/kind.ts";
import {
  advanceScan,
  failRun,
  lease,
  scanDueAt,
  sealScan,
  sendRun,
  startScan,
  storeTally,
} from "./runs.ts";

const isSent = ({ phase }: OpenScan): boolean => phase === "sent";
const isWorking = ({ phase }: OpenScan): boolean => phase === "working";

export const scansKind: ItemKind<ScanState, ScanCommands> = {
  names: ["scan"],
  initial: () => ({ open: null, lastListedId: null }),
  dueAt: scanDueAt,
  advance: advanceScan,

  commands: {
    startScan,

    async cancelReview(step, { reviewId, by }) {
      const scan = step.state.open;
      if (scan?.id !== reviewId)
        return refuse("conflict", "review_ended", "The scan has already ended.");

      step.log("scan_cancelled", { scanId: reviewId }, by);
      await sealScan(step, scan, { reason: "cancelled", detail: explain("cancelled").sentence });
      return null;
    },

    claimScan: lease.fenced(async (step, scan) => {
      scan.phase = "working";
      step.write(
        updateReview(step.db, scan.id, { status: "running", stopReason: null, stopDetail: null }),
      );
      return scan;
    }, isSent),

    listScan: lease.fenced(async (step, scan, { version, checkout, files }) => {
      if (scan.listed) return scan;

      const { db, item } = step;
      scan.listed = { version, checkout };
      countListed(scan.tally, files);
      const practices = scan.entries.map((entry) => ({ ...entry, status: "running" as const }));
      step.write(
        ...storeScanFiles(db, { workspaceId: item.workspaceId, scanId: scan.id }, files),
        ...storeTally(step, scan),
        ...reviseReview(db, item.workspaceId, scan.id, {
          version,
          practices,
          unexamined: exclusionsIn(files),
        }),
      );
      return scan;
    }, isWorking),

    stageScan: lease.fenced(async (step, scan, { files, halt, last }) => {
      const { db, item } = step;
      const queued = await stillQueued(
        db,
        scan.id,
        files.map(({ path }) => path),
      );
      const fresh = files.filter(({ path }) => queued.has(path));
      scan.halt ??= halt ?? null;
      if (fresh.length > 0) {
        Object.assign(scan, { progressed: true, setbacks: 0 });
        countEnded(scan.tally, fresh);
        step.write(
          ...storeScanFiles(db, { workspaceId: item.workspaceId, scanId: scan.id }, fresh),
          ...storeTally(step, scan),
        );
      }

      if (last && scan.tally.files.queued) sendRun(step, scan);
      else if (last) await sealScan(step, scan, ifItWithheld(scan.tally, scan.halt));
      return null;
    }, isWorking),

    failScan: lease.fenced(async (step, scan, failure) => {
      await failRun(step, scan, failure);
      return null;
    }, isWorking),
  },
};
