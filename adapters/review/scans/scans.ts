import { and, asc, count, eq, gt, isNull, lte, type SQL, sql } from "drizzle-orm";
import type { ProjectPlace } from "../../../core/forges/record.ts";
import type { Page, PageQuery } from "../../../core/platform/api/shapes.ts";
import { exemptionsIn } from "../../../core/review/examine/admission/reasons.ts";
import type { ExportedObservations } from "../../../core/review/examine/sarif.ts";
import { modelCalls } from "../../models/tables.ts";
import {
  among,
  type Database,
  equalIfGiven,
  ownedBy,
  readPage,
  type Statement,
  type Stores,
} from "../../platform/database.ts";
import { workspaces } from "../../platform/tables.ts";
import { type Project, projects } from "../../workspaces/tables.ts";
import { observationsOf } from "../examine/observations.ts";
import { reviewColumns } from "../examine/reviews.ts";
import { type ObservationRow, observations, type ReviewRow, reviews } from "../examine/tables.ts";
import { observationMarks } from "../feedback/tables.ts";
import {
  type ScanFileRow,
  type ScanRow,
  type Schedule,
  scanFiles,
  scans,
  schedules,
} from "./tables.ts";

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
    .select({ scans, reviews: reviewColumns })
    .from(scans)
    .innerJoin(reviews, eq(reviews.id, scans.id))
    .where(and(eq(scans.id, id), eq(scans.workspaceId, workspaceId)))
    .get();
}

type Listed = Pick<ScanFileRow, "path" | "digest">;
const listed = { path: scanFiles.path, digest: scanFiles.digest };

export function queuedFiles(
  db: Database,
  scanId: string,
  limit: number,
): Promise<(Listed & Pick<ScanFileRow, "reason">)[]> {
  return db
    .select({ ...listed, reason: scanFiles.reason })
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
function observedByScan(scanId: string): SQL {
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
  const own = and(
    ownedBy(modelCalls.workspaceId, workspaceId, scanId),
    eq(modelCalls.subjectId, scanId),
  );
  return (await db.$count(modelCalls, and(own, eq(modelCalls.state, "reserved")))) > 0;
}

export async function pageOfScans(
  db: Database,
  { workspaceId, projectId }: ProjectPlace,
  query: PageQuery,
): Promise<Page<StoredScan>> {
  const where = projectId ? eq(scans.projectId, projectId) : eq(scans.workspaceId, workspaceId);
  const page = await readPage(db, scans, { where, by: ["id"] }, query);
  const ids = page.data.map(({ id }) => id);
  const rows = await db.select(reviewColumns).from(reviews).where(among(reviews.id, ids));
  const data = page.data.flatMap((scan) => {
    const review = rows.find(({ id }) => id === scan.id);
    return review ? { scans: scan, reviews: review } : [];
  });
  return { data, next: page.next };
}

export function pageOfFiles(
  db: Database,
  scanId: string,
  query: PageQuery & { state?: ScanFileRow["state"]; withProblems?: true },
): Promise<Page<ScanFileRow>> {
  const where = and(
    eq(scanFiles.scanId, scanId),
    equalIfGiven(scanFiles.state, query.state),
    query.withProblems && gt(scanFiles.problems, 0),
  );
  return readPage(db, scanFiles, { where, by: ["path"], oldestFirst: true }, query);
}

export interface DueSchedule {
  schedules: Schedule;
  projects: Project;
}

export function dueSchedules(db: Database, now: number, limit: number): Promise<DueSchedule[]> {
  return db
    .select()
    .from(schedules)
    .innerJoin(projects, eq(projects.id, schedules.projectId))
    .innerJoin(workspaces, eq(workspaces.id, schedules.workspaceId))
    .where(and(lte(schedules.nextAt, now), isNull(workspaces.deletedAt)))
    .orderBy(asc(schedules.nextAt))
    .limit(limit);
}

export function updateSchedule(db: Database, id: string, changes: Partial<Schedule>): Statement {
  return db.update(schedules).set(changes).where(eq(schedules.id, id));
}

function marksOn(db: Database, { itemId }: ReviewRow) {
  return db.select().from(observationMarks).where(eq(observationMarks.itemId, itemId));
}

export async function exportedObservations(
  stores: Stores,
  review: ReviewRow,
): Promise<ExportedObservations> {
  const { db } = stores;
  if (review.kind === "scan") return exportedOfScan(db, review);

  const [answers, marks] = await Promise.all([observationsOf(stores, review), marksOn(db, review)]);
  const sorted = answers.toSorted((a, b) => (a.practice < b.practice ? -1 : 1));
  return {
    withProblems: sorted.filter((one) => one.problems.length + one.absentProblems.length > 0),
    totals: sorted.map(({ practice, outcome }) => ({ practice, outcome, count: 1 })),
    marks,
    exemptions: exemptionsIn(answers),
  };
}

/** A scan has an observation for each file and practice, so those with no problem are only counted. */
async function exportedOfScan(db: Database, review: ReviewRow): Promise<ExportedObservations> {
  const { id, reviewId, practice, outcome, problems, absentProblems } = observations;
  const own = observedByScan(review.id);
  const hasProblems = sql`(${problems} <> '[]' or ${absentProblems} <> '[]')`;

  const [withProblems, totals, marks, claiming] = await db.batch([
    db
      .select({ id, reviewId, practice, problems, absentProblems })
      .from(observations)
      .where(and(own, hasProblems))
      .orderBy(observations.path, practice),
    db
      .select({ practice, outcome, count: count() })
      .from(observations)
      .where(own)
      .groupBy(practice, outcome),
    marksOn(db, review),
    db
      .select({ coverage: observations.coverage })
      .from(observations)
      .where(and(own, sql`json_extract(${observations.coverage}, '$.exemptions') is not null`)),
  ]);
  return { withProblems, totals, marks, exemptions: exemptionsIn(claiming) };
}
