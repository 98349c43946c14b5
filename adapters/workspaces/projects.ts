import { and, eq, or } from "drizzle-orm";
import type { Database } from "../platform/database.ts";
import { type Project, projectGrants, projects } from "./tables.ts";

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

/** A project by slug or id. */
export function findProjectNamed(
  db: Database,
  workspaceId: string,
  name: string,
): Promise<Project | undefined> {
  const named = or(eq(projects.slug, name), eq(projects.id, name));
  return db
    .select()
    .from(projects)
    .where(and(eq(projects.workspaceId, workspaceId), named))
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
