import { forgeFor } from "../../../adapters/forges/connections.ts";
import { type CommitPlace, listUploads } from "../../../adapters/witness/evidence.ts";
import type { UploadRow } from "../../../adapters/witness/evidence-tables.ts";
import { isForgeFailure } from "../../../core/forges/failure.ts";
import type { TaskContext } from "../platform/handler.ts";
import { artifactUploads, sourceNameOf } from "./artifacts.ts";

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
