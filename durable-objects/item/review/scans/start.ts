import { newId } from "../../../../adapters/platform/ids.ts";
import { reviews } from "../../../../adapters/review/examine/tables.ts";
import { reviewPolicy } from "../../../../adapters/review/practices/practices.ts";
import { scans } from "../../../../adapters/review/scans/tables.ts";
import { type Refusal, refuse } from "../../../../core/platform/api/refusal.ts";
import type { PracticeEntry } from "../../../../core/review/examine/review.ts";
import { selectsForScan } from "../../../../core/review/practices/resolve.ts";
import type { OpenScan, ScanStart } from "../../../../core/review/scans/commands.ts";
import { scanOrder } from "../../../../core/review/scans/scan.ts";
import { emptyTally } from "../../../../core/review/scans/tally.ts";
import { type ScanStep, sendRun } from "./runs.ts";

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
    db.insert(reviews).values({
      id,
      workspaceId,
      projectId,
      itemId: item.id,
      kind: "scan",
      version: "",
      origin,
      status: "queued",
      epoch: 0,
      practices: entries,
      createdAt: now,
    }),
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
