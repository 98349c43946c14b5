import { updateReview } from "../../../../adapters/review/examine/reviews.ts";
import { stillQueued } from "../../../../adapters/review/scans/scans.ts";
import { storeScanFiles } from "../../../../adapters/review/scans/writes.ts";
import { type Refusal, refuse } from "../../../../core/platform/api/refusal.ts";
import { explain } from "../../../../core/review/examine/admission/reasons.ts";
import type {
  OpenScan,
  ScanCommands,
  ScanRun,
  ScanState,
} from "../../../../core/review/scans/commands.ts";
import { exclusionsIn } from "../../../../core/review/scans/inventory.ts";
import { countEnded, countListed, ifItWithheld } from "../../../../core/review/scans/tally.ts";
import type { ItemKind } from "../../platform/kind.ts";
import {
  advanceScan,
  failRun,
  type ScanTurn,
  scanDueAt,
  sealScan,
  sendRun,
  storeTally,
} from "./runs.ts";
import { startScan } from "./start.ts";

/** Refuses a command from any run but the one that holds the lease, which it renews. */
function fenced<Input extends ScanRun, Reply>(
  phase: OpenScan["phase"],
  handle: (turn: ScanTurn, scan: OpenScan, input: Input) => Promise<Reply>,
): (turn: ScanTurn, input: Input) => Promise<Reply | Refusal> {
  return async (turn, input) => {
    const scan = turn.state.open;
    if (scan?.id !== input.scanId || scan.epoch !== input.epoch || scan.phase !== phase) {
      return refuse("conflict", "stale_epoch", "This run of the scan has ended.");
    }
    turn.local.put("heardAt", turn.now);
    return handle(turn, scan, input);
  };
}

export const scansKind: ItemKind<ScanState, ScanCommands> = {
  names: ["scan"],
  initial: () => ({ open: null, lastListedId: null }),
  dueAt: scanDueAt,
  advance: advanceScan,

  commands: {
    startScan,

    async cancelReview(turn, { reviewId, by }) {
      const scan = turn.state.open;
      if (scan?.id !== reviewId)
        return refuse("conflict", "review_ended", "The scan has already ended.");

      turn.log("scan_cancelled", { scanId: reviewId }, by);
      await sealScan(turn, scan, { reason: "cancelled", detail: explain("cancelled").sentence });
      return null;
    },

    claimScan: fenced("sent", async (turn, scan) => {
      scan.phase = "working";
      turn.write(
        updateReview(turn.db, scan.id, { status: "running", stopReason: null, stopDetail: null }),
      );
      return scan;
    }),

    listScan: fenced("working", async (turn, scan, { version, checkout, files }) => {
      if (scan.listed) return scan;

      const { db, item } = turn;
      scan.listed = { version, checkout };
      countListed(scan.tally, files);
      const practices = scan.entries.map((entry) => ({ ...entry, status: "running" as const }));
      turn.write(
        ...storeScanFiles(db, { workspaceId: item.workspaceId, scanId: scan.id }, files),
        ...storeTally(turn, scan),
        updateReview(db, scan.id, { version, practices, unexamined: exclusionsIn(files) }),
      );
      return scan;
    }),

    stageScan: fenced("working", async (turn, scan, { files, halt, last }) => {
      const { db, item } = turn;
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
        turn.write(
          ...storeScanFiles(db, { workspaceId: item.workspaceId, scanId: scan.id }, fresh),
          ...storeTally(turn, scan),
        );
      }

      if (last && scan.tally.files.queued) sendRun(turn, scan);
      else if (last) await sealScan(turn, scan, ifItWithheld(scan.tally, scan.halt));
      return null;
    }),

    failScan: fenced("working", async (turn, scan, failure) => {
      await failRun(turn, scan, failure);
      return null;
    }),
  },
};
