import { and, eq } from "drizzle-orm";
import type { Page, PageQuery } from "../../core/platform/api/shapes.ts";
import { among, type Database, readPage } from "../platform/database.ts";
import {
  type AttemptRow,
  attempts,
  type CheckpointRow,
  checkpoints,
  type FailureRow,
  failures,
} from "./attempt-tables.ts";
import type { RequirementRow } from "./requirement-tables.ts";
import { type Reach, within } from "./requirements.ts";
import { isRunning } from "./room.ts";

export function loadAttempts(db: Database, ids: string[]): Promise<AttemptRow[]> {
  return db.select().from(attempts).where(among(attempts.id, ids));
}

/** In the order of their lanes, which has SQLite read the index of those that run. */
export function runningAttempts(db: Database, projectId: string): Promise<AttemptRow[]> {
  return db
    .select()
    .from(attempts)
    .where(and(eq(attempts.projectId, projectId), isRunning))
    .orderBy(attempts.lane);
}

export function pageOfAttempts(
  db: Database,
  of: Reach | RequirementRow,
  query: PageQuery & { status?: AttemptRow["status"] | undefined },
): Promise<Page<AttemptRow>> {
  const where = and(
    "id" in of ? eq(attempts.requirementId, of.id) : within(attempts, of),
    query.status && eq(attempts.status, query.status),
  );
  return readPage(db, attempts, { where, by: ["id"] }, query);
}

export function pageOfCheckpoints(
  db: Database,
  attemptId: string,
  query: PageQuery,
): Promise<Page<CheckpointRow>> {
  const where = eq(checkpoints.attemptId, attemptId);
  return readPage(db, checkpoints, { where, by: ["number"], oldestFirst: true }, query);
}

export function pageOfFailures(
  db: Database,
  { workspaceId, projectId }: Reach,
  query: PageQuery,
): Promise<Page<FailureRow>> {
  const inProject = projectId ? eq(failures.projectId, projectId) : undefined;
  const where = and(eq(failures.workspaceId, workspaceId), inProject);
  return readPage(db, failures, { where, by: ["occurrences", "fingerprint", "projectId"] }, query);
}
