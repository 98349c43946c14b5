import { and, asc, eq, isNull, notExists } from "drizzle-orm";
import type { ReleaseState } from "../../core/ledger/requirements/requirement.ts";
import type { Page, PageQuery } from "../../core/platform/api/shapes.ts";
import { type ReleaseRow, releases } from "../ledger/outcome-tables.ts";
import { dependencies, requirements } from "../ledger/requirement-tables.ts";
import { type Database, ownedBy, readPage } from "../platform/database.ts";

const candidatesTried = 10;

interface ReleaseQuery extends PageQuery {
  state?: ReleaseState | undefined;
  requirement?: string | undefined;
  constat?: number | undefined;
}

export function pageOfReleases(
  db: Database,
  projectId: string,
  query: ReleaseQuery,
): Promise<Page<ReleaseRow>> {
  const where = and(
    ownedBy(releases.projectId, projectId, query.requirement || undefined),
    query.state && eq(releases.state, query.state),
    query.requirement ? eq(releases.requirementId, query.requirement) : undefined,
    query.constat === undefined ? undefined : eq(releases.constat, query.constat),
  );
  return readPage(db, releases, { where, by: ["constat"] }, query);
}

/** The oldest queued releases whose dependencies are merged. */
export function readyReleases(db: Database, projectId: string): Promise<ReleaseRow[]> {
  const unmerged = db
    .select({ id: requirements.id })
    .from(dependencies)
    .innerJoin(requirements, eq(requirements.id, dependencies.dependsOnId))
    .where(
      and(eq(dependencies.requirementId, releases.requirementId), isNull(requirements.settled)),
    );
  return db
    .select()
    .from(releases)
    .where(
      and(eq(releases.projectId, projectId), eq(releases.state, "queued"), notExists(unmerged)),
    )
    .orderBy(asc(releases.constat))
    .limit(candidatesTried);
}
