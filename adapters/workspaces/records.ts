import { and, eq, gt, inArray, isNull, ne, or, type SQL } from "drizzle-orm";
import { type Caller, principalOf } from "../../core/platform/access.ts";
import type { Page, PageQuery } from "../../core/platform/api/shapes.ts";
import { type Database, readPage, type Statement } from "../platform/database.ts";
import {
  type Member,
  members,
  type Token,
  tokens,
  type Workspace,
  workspaces,
} from "../platform/tables.ts";
import { type Project, projectGrants, projects } from "./tables.ts";

export function workspacesOf(
  db: Database,
  personId: string,
  query: PageQuery,
): Promise<Page<Workspace>> {
  const own = db
    .select({ id: members.workspaceId })
    .from(members)
    .where(eq(members.personId, personId));
  const where = and(inArray(workspaces.id, own), isNull(workspaces.deletedAt));
  return readPage(db, workspaces, { where, by: ["id"] }, query);
}

export function changeWorkspace(db: Database, id: string, changes: Partial<Workspace>): Statement {
  return db.update(workspaces).set(changes).where(eq(workspaces.id, id));
}

/** An admin manages all issued tokens, and an author their own. Attempts' tokens are the ledger's. */
function managedBy(workspaceId: string, caller: Caller): SQL | undefined {
  const own = principalOf(caller) === "admin" ? undefined : eq(tokens.memberId, caller.id);
  return and(eq(tokens.workspaceId, workspaceId), isNull(tokens.attemptId), own);
}

export function managedTokens(
  db: Database,
  workspaceId: string,
  caller: Caller,
  query: PageQuery,
): Promise<Page<Token>> {
  return readPage(db, tokens, { where: managedBy(workspaceId, caller), by: ["id"] }, query);
}

export function findManagedToken(
  db: Database,
  workspaceId: string,
  caller: Caller,
  id: string,
): Promise<Token | undefined> {
  return db
    .select()
    .from(tokens)
    .where(and(eq(tokens.id, id), managedBy(workspaceId, caller)))
    .get();
}

export async function holdsGrant(
  db: Database,
  grant: Omit<typeof projectGrants.$inferSelect, "workspaceId">,
): Promise<boolean> {
  const matches = and(
    eq(projectGrants.projectId, grant.projectId),
    eq(projectGrants.memberId, grant.memberId),
    eq(projectGrants.standing, grant.standing),
  );
  return (await db.$count(projectGrants, matches)) > 0;
}

/** A token may be tied to one project, and a reader sees only the projects granted. */
export function reachableBy(db: Database, caller: Caller): SQL | undefined {
  if (caller.kind !== "member") {
    return caller.projectId === null ? undefined : eq(projects.id, caller.projectId);
  }
  if (caller.role !== "reader") return undefined;

  const granted = and(eq(projectGrants.memberId, caller.id), eq(projectGrants.standing, "reader"));
  const ids = db.select({ id: projectGrants.projectId }).from(projectGrants).where(granted);
  return inArray(projects.id, ids);
}

/** A project by slug or id, if the caller may reach it. */
export function findReachable(
  db: Database,
  workspaceId: string,
  caller: Caller,
  name: string,
): Promise<Project | undefined> {
  const named = or(eq(projects.slug, name), eq(projects.id, name));
  return db
    .select()
    .from(projects)
    .where(and(eq(projects.workspaceId, workspaceId), named, reachableBy(db, caller)))
    .get();
}

export function projectNames(
  db: Database,
  workspaceId: string,
): Promise<Pick<Project, "id" | "slug">[]> {
  const { id, slug } = projects;
  return db
    .select({ id, slug })
    .from(projects)
    .where(eq(projects.workspaceId, workspaceId))
    .orderBy(id);
}

export function countAdmins(db: Database, workspaceId: string): Promise<number> {
  return db.$count(members, and(eq(members.workspaceId, workspaceId), eq(members.role, "admin")));
}

/** The projects in which nobody but this member can give a verdict. */
export async function judgedOnlyBy(db: Database, { id, workspaceId }: Member): Promise<string[]> {
  const judges = await db
    .select({ slug: projects.slug, memberId: members.id })
    .from(projectGrants)
    .innerJoin(projects, eq(projects.id, projectGrants.projectId))
    .innerJoin(members, eq(members.id, projectGrants.memberId))
    .where(
      and(
        eq(projects.workspaceId, workspaceId),
        eq(projectGrants.standing, "judge"),
        ne(members.role, "reader"),
      ),
    );
  return [...Map.groupBy(judges, ({ slug }) => slug)].flatMap(([slug, all]) =>
    all.every(({ memberId }) => memberId === id) ? slug : [],
  );
}

function liveFor(memberId: string, now: number): SQL | undefined {
  return and(eq(tokens.memberId, memberId), isNull(tokens.revokedAt), gt(tokens.expiresAt, now));
}

export function liveTokensOf(db: Database, memberId: string, now: number): Promise<Token[]> {
  return db.select().from(tokens).where(liveFor(memberId, now)).orderBy(tokens.id);
}

export function revokeTokensOf(db: Database, memberId: string, now: number): Statement {
  return db.update(tokens).set({ revokedAt: now }).where(liveFor(memberId, now));
}
