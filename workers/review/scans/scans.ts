import * as z from "zod";
import { usageOf } from "../../../adapters/models/records/usage.ts";
import { whyMissing } from "../../../adapters/platform/items.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import { findScan, pageOfScans, type StoredScan } from "../../../adapters/review/scans/scans.ts";
import { actorOf, admins, authors } from "../../../core/platform/access.ts";
import { isRefusal, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { iso, mapPage, pageOf, pageQuery } from "../../../core/platform/api/shapes.ts";
import { hasEnded } from "../../../core/review/examine/review.ts";
import { type ScanCommands, scanAddress } from "../../../core/review/scans/commands.ts";
import { type ScanView, scanOrder, scanView } from "../../../core/review/scans/scan.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { reachProject } from "../../workspaces/reach.ts";
import { reachPlace } from "../practices/reading.ts";

/** Until the seal, it counts files and tells nothing of what was found in them. */
export function viewScan({ scans: scan, reviews: review }: StoredScan): ScanView {
  const { id, projectId, order, resumes, tally } = scan;
  const { origin, status, stopReason, stopDetail } = review;
  const total = Object.values(tally.files).reduce((sum, count) => sum + count, 0);
  const leftOut = stopReason && hasEnded(status) ? (tally.files.withheld ?? 0) : 0;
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
    progress: { ended: total - (tally.files.queued ?? 0) - leftOut, total },
    ...tally,
    practices: review.sealedAt === null ? {} : tally.practices,
    createdAt: iso(review.createdAt),
    endedAt: iso(review.endedAt),
  };
}

const started = z.object({ scanId: z.string() });

function scansOf({ env, workspace }: Scope, projectId: string) {
  return commandsOf<ScanCommands>(env, scanAddress({ workspaceId: workspace.id, projectId }));
}

export async function reachScan(
  { db, workspace }: Scope,
  id: string,
): Promise<StoredScan | Refusal> {
  return (await findScan(db, workspace.id, id)) ?? whyMissing(db, workspace.id, "scan", id);
}

export const startScan = operation({
  name: "startScan",
  method: "POST",
  path: "/projects/{project}/scans",
  summary: "Scan the files of a project's default branch",
  access: admins,
  body: scanOrder.prefault({}),
  reply: started,
  status: 202,
  async run(context) {
    const { params, body: order, caller, receipt } = context;
    const project = await reachProject(context, params.project);
    if (isRefusal(project)) return project;
    if (!project.connectionId && !order.checkout) {
      return refuse(
        "unprocessable",
        "no_checkout",
        "The project has no forge, so upload a checkout and name it.",
      );
    }
    return scansOf(context, project.id)(
      "startScan",
      { origin: "request", order, by: actorOf(caller) },
      receipt,
    );
  },
});

export const listScans = operation({
  name: "listScans",
  method: "GET",
  path: "/scans",
  summary: "List scans, newest first",
  access: authors,
  query: pageQuery.extend({ project: z.string().optional() }),
  reply: pageOf(scanView),
  reach: (context) => reachPlace(context, context.query.project),
  async run(context, place) {
    return mapPage(await pageOfScans(context.db, place, context.query), viewScan);
  },
});

export const getScan = operation({
  name: "getScan",
  method: "GET",
  path: "/scans/{scan}",
  summary: "Read a scan's progress, totals and spending",
  access: authors,
  reply: scanView.extend({ usage: z.object({ calls: z.int(), tokens: z.int() }) }),
  async run(context) {
    const { db, workspace, params } = context;
    const [scan, { calls, inputTokens, outputTokens }] = await Promise.all([
      reachScan(context, params.scan),
      usageOf(db, workspace.id, params.scan),
    ]);
    return isRefusal(scan)
      ? scan
      : { ...viewScan(scan), usage: { calls, tokens: inputTokens + outputTokens } };
  },
});

export const cancelScan = operation({
  name: "cancelScan",
  method: "POST",
  path: "/scans/{scan}/cancel",
  summary: "Stop a scan, keeping what it has examined",
  access: admins,
  reply: z.null(),
  reach: (context) => reachScan(context, context.params.scan),
  async run(context, scan) {
    const { params, caller, receipt } = context;
    const cancelling = { reviewId: params.scan, by: actorOf(caller) };
    return scansOf(context, scan.scans.projectId)("cancelReview", cancelling, receipt);
  },
});

export const resumeScan = operation({
  name: "resumeScan",
  method: "POST",
  path: "/scans/{scan}/resume",
  summary: "Carry on a stopped scan as a new one, at the same commit and with a fresh budget",
  access: admins,
  body: z.strictObject({ budgetTokens: z.int().min(0).optional() }).prefault({}),
  reply: started,
  status: 202,
  reach: (context) => reachScan(context, context.params.scan),
  async run(context, stored) {
    const { body, caller, receipt } = context;
    const { scans: scan, reviews: review } = stored;
    if (!hasEnded(review.status) || review.status === "complete") {
      return refuse("conflict", "scan_not_stopped", `The scan is ${review.status}.`);
    }
    const order = { ...scan.order, ...body, ref: review.version || scan.order.ref, force: false };
    const start = { origin: "request" as const, order, resumes: scan.id, by: actorOf(caller) };
    return scansOf(context, scan.projectId)("startScan", start, receipt);
  },
});
