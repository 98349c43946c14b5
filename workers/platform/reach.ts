import { and, eq, or } from "drizzle-orm";
import { holdsGrant } from "../../adapters/workspaces/projects.ts";
import { type Project, projects } from "../../adapters/workspaces/tables.ts";
import { notFound, type Refusal } from "../../core/platform/api/refusal.ts";
import type { Scope } from "./operation.ts";

/** A token may be tied to one project, and a reader sees only the projects granted. */
export async function mayReach({ db, caller }: Scope, projectId: string): Promise<boolean> {
  if (caller.kind !== "member") return caller.projectId === null || caller.projectId === projectId;
  if (caller.role !== "reader") return true;
  return holdsGrant(db, { projectId, memberId: caller.id, standing: "reader" });
}

/** A project by slug or id. One that the caller may not reach reads as one that does not exist. */
export async function reachProject(scope: Scope, name: string): Promise<Project | Refusal> {
  const named = or(eq(projects.slug, name), eq(projects.id, name));
  const project = await scope.db
    .select()
    .from(projects)
    .where(and(eq(projects.workspaceId, scope.workspace.id), named))
    .get();
  return project && (await mayReach(scope, project.id)) ? project : notFound("project", name);
}
