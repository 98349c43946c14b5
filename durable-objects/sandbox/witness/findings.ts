import { connectedReading, forgeOf } from "../../../adapters/forges/connections.ts";
import { getBlob, putBlob } from "../../../adapters/platform/blobs.ts";
import { readAll } from "../../../adapters/platform/database.ts";
import { deliver } from "../../../adapters/platform/objects.ts";
import { growing, readingRoom, usualCaptureBytes } from "../../../adapters/platform/room.ts";
import { type CommitPlace, uploadsReading } from "../../../adapters/witness/evidence.ts";
import type { UploadRow } from "../../../adapters/witness/evidence-tables.ts";
import { isForgeFailure, isPassing } from "../../../core/forges/failure.ts";
import { derivedId } from "../../../core/platform/digest.ts";
import { witnessLimits } from "../../../core/platform/limits.ts";
import { proofTool, sourceNamed } from "../../../core/proof/findings/read.ts";
import type { ToolReport } from "../../../core/proof/findings/tool-report.ts";
import {
  flaggedAfter,
  type SourcedReport,
  sourceOf,
} from "../../../core/review/examine/sources/findings.ts";
import { findingsKinds } from "../../../core/review/examine/sources/sources.ts";
import type { Upload } from "../../../core/witness/evidence/evidence.ts";
import {
  type Gathered,
  type GatherOrder,
  gatherTask,
  mayHoldFindings,
  newestFindings,
} from "../../../core/witness/findings.ts";
import { handleTask, type TaskContext } from "../platform/handler.ts";
import { artifactUploads } from "./artifacts.ts";

/** What was pushed, and what the artifacts of the runs that count hold. */
async function uploadsAt(
  context: TaskContext,
  place: CommitPlace,
): Promise<{ rows: UploadRow[]; interrupted: boolean }> {
  const { db } = context;
  const [stored, connected] = await readAll(
    db,
    uploadsReading(db, place),
    connectedReading(db, place.projectId),
  );
  const rows = stored.filter(({ artifactId }) => artifactId === null);
  let interrupted = false;
  function listed<Value>(answer: Value[] | Parameters<typeof isPassing>[0]): Value[] {
    if (Array.isArray(answer)) return answer;
    interrupted ||= isPassing(answer);
    return [];
  }

  const forge = await forgeOf(context, connected);
  if (isForgeFailure(forge)) return { rows: stored, interrupted };

  let count = 0;
  for (const run of listed(await forge.runs(place.commitSha))) {
    if (run.state === "skipped") continue;
    for (const artifact of listed(await forge.artifacts(run.id))) {
      const known = stored.filter(({ artifactId }) => artifactId === artifact.id);
      if (known.length > 0) rows.push(...known);
      else if (mayHoldFindings(artifact.name) && ++count <= witnessLimits.artifactsPerCommit) {
        rows.push(...listed(await artifactUploads(context, forge, place, { run, artifact })));
      }
    }
  }
  return { rows: interrupted ? [...stored, ...rows] : rows, interrupted };
}

function unread({ name }: Upload): ToolReport {
  const source = sourceNamed(name) ?? "analysis";
  const tool = source === "proof" ? proofTool : "SARIF";
  return { source, tool, category: "", findings: [], failed: true, untried: [] };
}

async function reportsIn(
  { env, workspaceId }: TaskContext,
  uploads: Upload[],
  fork: boolean,
): Promise<SourcedReport[]> {
  const reports: SourcedReport[] = [];
  const read = new Set<string>();
  let room: number = witnessLimits.findingsPerCommit;
  for (const upload of uploads) {
    const byFork = fork && upload.source.via === "ci_artifact";
    const digest = upload.blob?.digest;
    // A report often comes twice: as an artifact, and pushed by the job that downloaded it.
    if (digest && read.has(`${digest} ${byFork}`)) continue;
    read.add(`${digest} ${byFork}`);

    const blob = digest && (await getBlob(env, { workspaceId, shelf: "evidence", digest }));
    for (const report of blob ? await blob.json<ToolReport[]>() : [unread(upload)]) {
      const findings = report.findings.slice(0, room);
      const last = reports.length + 1 === witnessLimits.reportsPerCommit;
      const failed = report.failed || last || findings.length < report.findings.length;
      room -= findings.length;
      reports.push({ ...report, findings, failed, byFork });
      if (last) return reports;
    }
  }
  return reports;
}

async function gather(context: TaskContext, order: GatherOrder): Promise<void> {
  const { env, workspaceId } = context;
  const { item, head, sequence, fork, flagged } = order;
  const place = { workspaceId, projectId: item.projectId ?? "", commitSha: head };
  const { rows, interrupted } = await uploadsAt(context, place);
  // With no answer the item asks again, and a part of the reports never passes for all.
  if (interrupted) return;

  const reports = await reportsIn(context, newestFindings(rows), fork);
  const data: Gathered = { head, sequence, sources: {}, flagged: flaggedAfter(flagged, reports) };
  for (const kind of findingsKinds) {
    const source = sourceOf(kind, reports, flagged);
    if (source)
      data.sources[kind] = await putBlob(env, workspaceId, "sources", JSON.stringify(source));
  }
  await deliver(env, item, [{ id: derivedId("rpt", head, sequence), name: "reported", data }]);
}

export const gatherHandler = handleTask(gatherTask, (context, order) => {
  const { workspaceId } = context;
  const parts = { [`${order.item.key}/${order.sequence}`]: usualCaptureBytes };
  return readingRoom.within(workspaceId, parts, () =>
    growing(workspaceId, () => gather(context, order)),
  );
});
