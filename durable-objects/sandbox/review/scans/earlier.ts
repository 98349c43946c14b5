import type { Database } from "../../../../adapters/platform/database.ts";
import type { ObservationRow } from "../../../../adapters/review/examine/tables.ts";
import { filesWithDigests, newestOfFiles } from "../../../../adapters/review/scans/scans.ts";
import type { Admitted, Citation } from "../../../../core/review/examine/observation.ts";
import type { ScanFile } from "../../../../core/review/scans/scan.ts";

/** Earlier observations by path. A file that is new at its path inherits those of the same text. */
export async function earlierObservations(
  db: Database,
  itemId: string,
  previousScanId: string | null,
  files: Pick<ScanFile, "path" | "digest">[],
): Promise<Map<string, ObservationRow[]>> {
  if (!previousScanId) return new Map();

  const byPath = await newestOfFiles(
    db,
    itemId,
    files.map(({ path }) => path),
  );
  const unseen = files.filter(({ path }) => !byPath.has(path));
  if (unseen.length === 0) return byPath;

  const twins = await filesWithDigests(
    db,
    previousScanId,
    unseen.flatMap(({ digest }) => digest ?? []),
  );
  const formerPaths = new Map(twins.map(({ digest, path }) => [digest, path]));
  const former = await newestOfFiles(db, itemId, [...formerPaths.values()]);
  for (const { path, digest } of unseen) {
    byPath.set(path, former.get(formerPaths.get(digest) ?? "") ?? []);
  }
  return byPath;
}

/** The same observation, of the same text at another path. */
export function movedTo(path: string, row: ObservationRow): Admitted {
  const move = <Citing extends { citations: Citation[] }>(each: Citing): Citing => ({
    ...each,
    citations: each.citations.map((cited) =>
      cited.source === "file" ? { ...cited, path } : cited,
    ),
  });
  const { outcome, summary, openQuestions, coverage, readFingerprints, measuredBy } = row;
  return {
    outcome,
    summary,
    openQuestions,
    coverage,
    readFingerprints,
    measuredBy,
    developer: null,
    problems: row.problems.map(move),
    refuted: row.refuted?.map(move),
    examples: row.examples.map(move),
  };
}
