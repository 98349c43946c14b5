import { and, asc, eq, type SQL, sql } from "drizzle-orm";
import { modelCalls } from "../../models/tables.ts";
import { among, type Database } from "../../platform/database.ts";
import { type ObservationRow, observations, type ReviewRow, reviews } from "../examine/tables.ts";
import { type ScanFileRow, type ScanRow, scanFiles, scans } from "./tables.ts";

export interface StoredScan {
  scans: ScanRow;
  reviews: ReviewRow;
}

export function findScan(
  db: Database,
  workspaceId: string,
  id: string,
): Promise<StoredScan | undefined> {
  return db
    .select()
    .from(scans)
    .innerJoin(reviews, eq(reviews.id, scans.id))
    .where(and(eq(scans.id, id), eq(scans.workspaceId, workspaceId)))
    .get();
}

type Listed = Pick<ScanFileRow, "path" | "digest">;
const listed = { path: scanFiles.path, digest: scanFiles.digest };

export function queuedFiles(db: Database, scanId: string, limit: number): Promise<Listed[]> {
  return db
    .select(listed)
    .from(scanFiles)
    .where(and(eq(scanFiles.scanId, scanId), eq(scanFiles.state, "queued")))
    .orderBy(asc(scanFiles.path))
    .limit(limit);
}

export async function stillQueued(
  db: Database,
  scanId: string,
  paths: string[],
): Promise<Set<string>> {
  const rows = await db
    .select({ path: scanFiles.path })
    .from(scanFiles)
    .where(
      and(
        eq(scanFiles.scanId, scanId),
        eq(scanFiles.state, "queued"),
        among(scanFiles.path, paths),
      ),
    );
  return new Set(rows.map(({ path }) => path));
}

export function filesWithDigests(
  db: Database,
  scanId: string,
  digests: string[],
): Promise<Listed[]> {
  return db
    .select(listed)
    .from(scanFiles)
    .where(and(eq(scanFiles.scanId, scanId), among(scanFiles.digest, digests)));
}

/** The newest observation of each practice, under each review digest, for each of these files. */
export async function newestOfFiles(
  db: Database,
  itemId: string,
  paths: string[],
): Promise<Map<string, ObservationRow[]>> {
  const { id, path, practice, reviewDigest } = observations;
  const newest = db
    .select({ id: sql`max(${id})` })
    .from(observations)
    .where(and(eq(observations.itemId, itemId), sql`${path} <> ''`, among(path, paths)))
    .groupBy(path, practice, reviewDigest);
  const rows = await db.select().from(observations).where(sql`${id} in ${newest}`);
  return Map.groupBy(rows, (row) => row.path);
}

/** Matches the observations that a sealed scan stands by, whether it made or reused them. */
export function observedByScan(scanId: string): SQL {
  return sql`${observations.id} in (
    select entry.value ->> '$.observationId' from ${scanFiles}, json_each(${scanFiles.entries}) as entry
    where ${eq(scanFiles.scanId, scanId)})`;
}

export function observationsWithProblems(
  db: Database,
  files: ScanFileRow[],
): Promise<ObservationRow[]> {
  const ids = files.flatMap(({ entries }) =>
    entries.flatMap(({ problems, observationId }) => (problems && observationId) || []),
  );
  return db
    .select()
    .from(observations)
    .where(among(observations.id, ids))
    .orderBy(observations.path, observations.practice);
}

/** Asked between runs, when none is in flight: a call that never settled was lost with its sandbox. */
export async function hasLostCalls(
  db: Database,
  workspaceId: string,
  scanId: string,
): Promise<boolean> {
  const own = and(eq(modelCalls.workspaceId, workspaceId), eq(modelCalls.subjectId, scanId));
  return (await db.$count(modelCalls, and(own, eq(modelCalls.state, "reserved")))) > 0;
}
