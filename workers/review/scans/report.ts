import * as z from "zod";
import {
  observationsWithProblems,
  pageOfFiles,
  type StoredScan,
} from "../../../adapters/review/scans/scans.ts";
import { admins, authors } from "../../../core/platform/access.ts";
import { isRefusal, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { mapPage, pageOf, pageQuery } from "../../../core/platform/api/shapes.ts";
import {
  type FileEntry,
  fileEntry,
  fileState,
  scanProblem,
  scanView,
} from "../../../core/review/scans/scan.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { readsScanProblems } from "../examine/observations.ts";
import { reachScan, viewScan } from "./scans.ts";

async function reachInventory(scope: Scope, id: string): Promise<StoredScan | Refusal> {
  const scan = await reachScan(scope, id);
  if (isRefusal(scan) || scan.scans.inventoryKept) return scan;
  return refuse(
    "gone",
    "inventory_gone",
    "Only a project's latest scans keep their list of files.",
  );
}

export const listScanFiles = operation({
  name: "listScanFiles",
  method: "GET",
  path: "/scans/{scan}/files",
  summary: "List a scan's inventory, with each file's state",
  access: authors,
  query: pageQuery.extend({ state: fileState.optional() }),
  reply: pageOf(
    z.object({
      path: z.string(),
      state: fileState,
      reason: z.string().nullable(),
      practices: z.array(fileEntry),
    }),
  ),
  reach: (context) => reachInventory(context, context.params.scan),
  async run(context, scan) {
    const { db, params, query } = context;
    const sealed = scan.reviews.sealedAt !== null;
    const shown = (entry: FileEntry): FileEntry => {
      const { practice, status, reason } = entry;
      return readsScanProblems(context) ? entry : { practice, status, reason };
    };
    const page = await pageOfFiles(db, params.scan, query);
    return mapPage(page, ({ path, state, reason, entries }) => ({
      path,
      state,
      reason,
      practices: sealed ? entries.map(shown) : [],
    }));
  },
});

export const getScanReport = operation({
  name: "getScanReport",
  method: "GET",
  path: "/scans/{scan}/report",
  summary: "Read an ended scan's totals and its problems, a page of files at a time",
  access: admins,
  query: pageQuery,
  reply: z.object({
    scan: scanView,
    data: z.array(scanProblem),
    next: z.string().nullable(),
  }),
  reach: (context) => reachInventory(context, context.params.scan),
  async run({ db, params, query }, scan) {
    if (scan.reviews.sealedAt === null)
      return refuse("conflict", "scan_in_progress", "The scan has not ended.");

    const files = await pageOfFiles(db, params.scan, { ...query, withProblems: true });
    const observations = await observationsWithProblems(db, files.data);
    const data = observations.flatMap(({ id, reviewId, path, practice, problems }) =>
      problems.map((each) => {
        const lineage = reviewId === params.scan ? each.lineage : ("unchanged" as const);
        return { ...each, lineage, path, practice, observationId: id };
      }),
    );
    return { scan: viewScan(scan), data, next: files.next };
  },
});
