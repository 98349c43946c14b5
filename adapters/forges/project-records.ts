import { and, eq, inArray, isNull, type SQLWrapper, sql } from "drizzle-orm";
import type { ConnectionChange } from "../../core/forges/webhooks.ts";
import type { Caller, Role } from "../../core/platform/access.ts";
import type { Page, PageQuery } from "../../core/platform/api/shapes.ts";
import {
  among,
  commitAll,
  type Database,
  insertRows,
  readPage,
  type Statement,
} from "../platform/database.ts";
import { members, workspaces } from "../platform/tables.ts";
import { reachableBy } from "../workspaces/records.ts";
import { connections, type Project, projectGrants, projects } from "../workspaces/tables.ts";

type ProjectQuery = PageQuery & { deleted?: "include" };

function listed(db: Database, workspaceId: string, caller: Caller, query: ProjectQuery) {
  const live = query.deleted ? undefined : isNull(projects.deletedAt);
  return and(eq(projects.workspaceId, workspaceId), reachableBy(db, caller), live);
}

export function readProjects(
  db: Database,
  workspaceId: string,
  caller: Caller,
  query: ProjectQuery,
): Promise<Page<Project>> {
  const where = listed(db, workspaceId, caller, query);
  return readPage(db, projects, { where, by: ["id"], oldestFirst: true }, query);
}

/** The ids on that page, as a subquery, so that what hangs on them need not wait for it. */
export function projectsOnPage(
  db: Database,
  workspaceId: string,
  caller: Caller,
  query: ProjectQuery,
): SQLWrapper {
  const after = query.cursor && sql`${projects.id} > ${query.cursor[0] ?? null}`;
  return db
    .select({ id: projects.id })
    .from(projects)
    .where(and(listed(db, workspaceId, caller, query), after))
    .orderBy(projects.id)
    .limit(query.limit);
}

export function findProjectOfRepository(
  db: Database,
  connectionId: string,
  repositoryId: string,
): Promise<Pick<Project, "id" | "repository"> | undefined> {
  return db
    .select({ id: projects.id, repository: projects.repository })
    .from(projects)
    .where(and(eq(projects.connectionId, connectionId), eq(projects.repositoryId, repositoryId)))
    .get();
}

/** A project by its own slug and its workspace's, if it is on this forge. */
export function findProjectOn(
  db: Database,
  forge: string,
  slugs: { workspace: string; project: string },
): Promise<{ project: Project; apiUrl: string } | undefined> {
  const named = and(eq(projects.workspaceId, workspaces.id), eq(projects.slug, slugs.project));
  const onForge = and(eq(connections.id, projects.connectionId), eq(connections.forge, forge));
  return db
    .select({ project: projects, apiUrl: connections.apiUrl })
    .from(workspaces)
    .innerJoin(projects, named)
    .innerJoin(connections, onForge)
    .where(and(eq(workspaces.slug, slugs.workspace), isNull(workspaces.deletedAt)))
    .get();
}

/** The workspace's projects on one forge, through any connection, by the forge's ids. */
export async function slugsByRepository(
  db: Database,
  workspaceId: string,
  apiUrl: string,
): Promise<Map<string | null, string>> {
  const known = await db
    .select({ id: projects.repositoryId, slug: projects.slug })
    .from(projects)
    .innerJoin(connections, eq(connections.id, projects.connectionId))
    .where(and(eq(projects.workspaceId, workspaceId), eq(connections.apiUrl, apiUrl)));
  return new Map(known.map(({ id, slug }) => [id, slug]));
}

export function changeProject(db: Database, id: string, changes: Partial<Project>): Statement {
  return db.update(projects).set(changes).where(eq(projects.id, id));
}

/** Follows renames, transfers and installations. Each is tied to its projects by id alone. */
export async function applyChanges(
  db: Database,
  connectionId: string,
  changes: ConnectionChange[],
): Promise<void> {
  const ours = eq(projects.connectionId, connectionId);
  const statements = changes.map((given) => {
    const update = db.update(projects);
    if (given.change === "moved") {
      const moved = eq(projects.repositoryId, given.repositoryId);
      return update.set({ repository: given.path }).where(and(ours, moved));
    }

    const { installationId, repositoryIds } = given;
    const named = repositoryIds === null ? undefined : among(projects.repositoryId, repositoryIds);
    if (given.change === "installed") return update.set({ installationId }).where(and(ours, named));
    const through = eq(projects.installationId, installationId);
    return update.set({ installationId: null }).where(and(ours, through, named));
  });
  await commitAll(db, statements);
}

export interface Grants {
  judges: string[];
  readers: string[];
}

const standings = [
  ["judges", "judge"],
  ["readers", "reader"],
] as const;

/** Reads the grants of these projects, and gives a way to look up each one's. */
export async function readGrants(
  db: Database,
  projectIds: [string] | SQLWrapper,
): Promise<(projectId: string) => Grants> {
  const where = inArray(projectGrants.projectId, projectIds);
  const rows = await db.select().from(projectGrants).where(where);
  const grouped = Map.groupBy(rows, (row) => `${row.projectId} ${row.standing}`);
  const holders = (key: string): string[] => grouped.get(key)?.map((row) => row.memberId) ?? [];
  return (id) => ({ judges: holders(`${id} judge`), readers: holders(`${id} reader`) });
}

/** Replaces each list that is given, and leaves the other. */
export function storeGrants(
  db: Database,
  { id: projectId, workspaceId }: Project,
  grants: Partial<Grants>,
): Statement[] {
  return standings.flatMap(([list, standing]) => {
    const memberIds = grants[list];
    if (!memberIds) return [];

    const held = and(eq(projectGrants.projectId, projectId), eq(projectGrants.standing, standing));
    const grant = { workspaceId, projectId, standing };
    const rows = memberIds.map((memberId) => ({ ...grant, memberId }));
    return [db.delete(projectGrants).where(held), ...insertRows(db, projectGrants, rows)];
  });
}

/** The roles of those among these ids who are members. */
export async function rolesOf(
  db: Database,
  workspaceId: string,
  memberIds: string[],
): Promise<Map<string, Role>> {
  const where = and(eq(members.workspaceId, workspaceId), among(members.id, memberIds));
  const found = await db.select().from(members).where(where);
  return new Map(found.map(({ id, role }) => [id, role]));
}
