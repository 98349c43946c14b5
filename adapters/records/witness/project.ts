import { eq } from "drizzle-orm";
import { defaultWitnessSettings, type WitnessSettings } from "../../../core/witness/settings.ts";
import type { Database } from "../database.ts";
import { type Project, projects } from "../projects/tables.ts";
import { workspaces } from "../workspaces/tables.ts";
import { projectWitnesses } from "./tables.ts";

export interface WitnessedProject extends Project, WitnessSettings {
  /** Where the workspace's pages are. */
  consoleUrl: string;
}

export function consoleUrlOf(
  publicUrl: string | undefined,
  workspace: { origin: string; slug: string },
): string {
  return `${publicUrl ?? workspace.origin}/w/${workspace.slug}`;
}

/** By an id taken from a row of the caller's own workspace. */
export async function loadWitnessedProject(
  db: Database,
  projectId: string,
  publicUrl?: string,
): Promise<WitnessedProject> {
  const found = await db
    .select({ project: projects, workspace: workspaces, settings: projectWitnesses.settings })
    .from(projects)
    .innerJoin(workspaces, eq(workspaces.id, projects.workspaceId))
    .leftJoin(projectWitnesses, eq(projectWitnesses.projectId, projects.id))
    .where(eq(projects.id, projectId))
    .get();
  if (!found) throw new Error(`no project ${projectId}`);

  const { project, workspace, settings } = found;
  const consoleUrl = consoleUrlOf(publicUrl, workspace);
  return {
    ...project,
    ...defaultWitnessSettings,
    ...settings,
    consoleUrl,
  };
}
