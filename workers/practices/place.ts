import * as z from "zod";
import { isRefusal, type Refusal } from "../../core/api/refusal.ts";
import type { ProjectPlace } from "../../core/work/record.ts";
import type { Scope } from "../api/operation.ts";
import { reachProject } from "../api/reach.ts";

export const placeQuery = z.object({
  project: z.string().optional().describe("One project's settings, instead of the workspace's."),
});

/** A write under a misspelt `project` would change the whole workspace, so it is refused. */
export const strictPlaceQuery = z.strictObject(placeQuery.shape);

export async function reachPlace(
  scope: Scope,
  projectName: string | undefined,
): Promise<ProjectPlace | Refusal> {
  const project = projectName === undefined ? null : await reachProject(scope, projectName);
  if (isRefusal(project)) return project;
  return { workspaceId: scope.workspace.id, projectId: project?.id ?? null };
}
