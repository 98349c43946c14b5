import { findReachable, holdsGrant } from "../../adapters/workspaces/records.ts";
import type { Project } from "../../adapters/workspaces/tables.ts";
import { notFound, type Refusal } from "../../core/platform/api/refusal.ts";
import type { Scope } from "../platform/operation.ts";

/** A token may be tied to one project, and a reader sees only the projects granted. */
export async function mayReach({ db, caller }: Scope, projectId: string): Promise<boolean> {
  if (caller.kind !== "member") return caller.projectId === null || caller.projectId === projectId;
  if (caller.role !== "reader") return true;
  return holdsGrant(db, { projectId, memberId: caller.id, standing: "reader" });
}

/** A project by slug or id. One that the caller may not reach reads as one that does not exist. */
export async function reachProject(scope: Scope, name: string): Promise<Project | Refusal> {
  const { db, workspace, caller } = scope;
  return (await findReachable(db, workspace.id, caller, name)) ?? notFound("project", name);
}
