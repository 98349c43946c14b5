import { Buffer } from "node:buffer";
import { forgeFor } from "../../../adapters/forges/connections.ts";
import { commitAll } from "../../../adapters/platform/database.ts";
import { outgrows, takeTurn } from "../../../adapters/platform/room.ts";
import {
  type CommitPlace,
  listUploads,
  storeUploads,
  uploadRow,
} from "../../../adapters/witness/evidence.ts";
import type { UploadRow } from "../../../adapters/witness/evidence-tables.ts";
import { type Label, takeBytes, unreadable } from "../../../adapters/witness/intake.ts";
import type { CiArtifact, CiRun } from "../../../core/forges/checks.ts";
import type { Download } from "../../../core/forges/code.ts";
import { type Answer, forgeFailure, isForgeFailure } from "../../../core/forges/failure.ts";
import type { Forge } from "../../../core/forges/forge.ts";
import { isRefusal } from "../../../core/platform/api/refusal.ts";
import { witnessLimits } from "../../../core/platform/limits.ts";
import { counted } from "../../../core/platform/wording.ts";
import { wentUnread } from "../../../core/proof/reports/archive.ts";
import type { Upload } from "../../../core/witness/evidence/evidence.ts";
import type { TaskContext } from "../platform/handler.ts";

async function readDownload({ body, sizeBytes }: Download): Promise<Uint8Array | null> {
  if ((sizeBytes ?? 0) > witnessLimits.archiveBytes) {
    await body.cancel();
    return null;
  }

  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of body) {
    length += chunk.byteLength;
    if (length > witnessLimits.archiveBytes) return null;
    chunks.push(chunk);
    if (outgrows(chunk.byteLength)) await takeTurn();
  }
  return Buffer.concat(chunks);
}

async function readArtifact(
  context: TaskContext,
  forge: Forge,
  place: CommitPlace,
  label: Label,
  artifact: CiArtifact,
): Answer<Upload[]> {
  const tooLarge = [unreadable(label, `it is larger than ${witnessLimits.archiveBytes} bytes`)];
  if (artifact.expired) return [unreadable(label, "it has expired")];
  if ((artifact.sizeBytes ?? 0) > witnessLimits.archiveBytes) return tooLarge;

  const download = await forge.download(artifact.id);
  if (isForgeFailure(download)) return download;
  const bytes = await readDownload(download).catch(() =>
    forgeFailure("unknown", "The download broke off."),
  );
  if (isForgeFailure(bytes)) return bytes;
  if (!bytes) return tooLarge;

  const taken = await takeBytes(context.env, place, label, bytes);
  if (isRefusal(taken) && (taken.code !== "report_unknown" || wentUnread(label.name, taken)))
    return [unreadable(label, taken.detail)];
  if (!isRefusal(taken) && taken.length > 0) return taken;
  return [
    {
      ...label,
      kind: "archive",
      detail: `${counted(bytes.length, "byte")}, with no report`,
      blob: null,
    },
  ];
}

function sourceNameOf(run: CiRun, artifact: CiArtifact): string {
  return `${run.name}: ${artifact.name}`;
}

/** What one artifact holds. It is downloaded once, and remembered among the commit's uploads. */
export async function artifactUploads(
  context: TaskContext,
  forge: Forge,
  place: CommitPlace,
  { run, artifact }: { run: CiRun; artifact: CiArtifact },
): Answer<UploadRow[]> {
  const label: Label = {
    name: artifact.name,
    series: `${run.id}/${artifact.name}`,
    // Forges number artifacts as they come, so a job's second try has the higher id.
    round: Number(artifact.id) || 0,
    recordedFor: null,
    source: {
      reportedBy: "repository_code",
      via: "ci_artifact",
      name: sourceNameOf(run, artifact),
      url: run.url,
    },
  };
  const taken = await readArtifact(context, forge, place, label, artifact);
  if (isForgeFailure(taken)) return taken;

  const rows = taken.map((upload) => uploadRow(place, artifact.id, upload, Date.now()));
  await commitAll(context.db, storeUploads(context.db, rows));
  return rows;
}

/**
 * What was pushed for the base commit, and its CI artifacts whose namesakes hold reports at the head.
 * Its other artifacts are of jobs that pull requests do not run. Whatever the forge will not give is
 * left out of the comparison.
 */
export async function baseUploads(
  context: TaskContext,
  place: CommitPlace,
  atHead: UploadRow[],
): Promise<UploadRow[]> {
  const reports = atHead.filter(({ upload }) => upload.kind === "report");
  const names = new Set(reports.map(({ upload }) => upload.source.name));
  const stored = await listUploads(context.db, place);
  const rows = stored.filter(
    ({ artifactId, upload }) => !artifactId || names.has(upload.source.name),
  );
  const wanted = names.difference(new Set(rows.map(({ upload }) => upload.source.name)));
  if (wanted.size === 0) return rows;

  const forge = await forgeFor(context.env, context.db, place.projectId);
  if (isForgeFailure(forge)) return rows;
  const runs = await forge.runs(place.commitSha);

  for (const run of isForgeFailure(runs) ? [] : runs) {
    if (run.state !== "passed" && run.state !== "failed") continue;
    const artifacts = await forge.artifacts(run.id);
    for (const artifact of isForgeFailure(artifacts) ? [] : artifacts) {
      if (!wanted.delete(sourceNameOf(run, artifact))) continue;
      const read = await artifactUploads(context, forge, place, { run, artifact });
      if (!isForgeFailure(read)) rows.push(...read);
    }
  }
  return rows;
}
