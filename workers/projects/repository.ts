import { repositoryOn } from "../../adapters/connections/open.ts";
import type { Connection } from "../../adapters/records/connections/tables.ts";
import type { Statement } from "../../adapters/records/database.ts";
import { polls } from "../../adapters/records/polling/tables.ts";
import type { Project } from "../../adapters/records/projects/tables.ts";
import { isRefusal, type Refusal, refuse } from "../../core/api/refusal.ts";
import { forgeRefusal, isForgeFailure } from "../../core/forges/failure.ts";
import type { Scope } from "../api/operation.ts";
import { reachProject } from "../api/reach.ts";
import { reachConnection } from "../connections/view.ts";

export type Binding = Pick<
  Project,
  "connectionId" | "repository" | "repositoryId" | "installationId"
>;

/** Ties a project to a repository. The forge is asked only when the repository's id is not given. */
export async function bindRepository(
  scope: Scope,
  { connectionId = null, repository = null, repositoryId = null }: Partial<Binding>,
): Promise<Binding | Refusal> {
  const binding = { connectionId, repository, repositoryId, installationId: null };
  if (connectionId === null) return binding;

  const connection = await reachConnection(scope, connectionId);
  if (isRefusal(connection)) return connection;
  if (repositoryId !== null) return binding;
  if (repository === null) {
    return refuse("invalid", "invalid_request", "repository: a connected project needs one.");
  }

  const forge = await repositoryOn(scope.env, scope.db, connection, { id: null, path: repository });
  const found = await forge.repository();
  if (isForgeFailure(found)) return forgeRefusal(found);
  const { id, path, installationId } = found;
  return { connectionId, repository: path, repositoryId: id, installationId };
}

export interface Connected {
  project: Project;
  connection: Connection;
}

export async function reachConnected(scope: Scope, name: string): Promise<Connected | Refusal> {
  const project = await reachProject(scope, name);
  if (isRefusal(project)) return project;
  if (project.connectionId === null) {
    return refuse("unprocessable", "forge_unsupported", "The project is not connected to a forge.");
  }

  const connection = await reachConnection(scope, project.connectionId);
  return isRefusal(connection) ? connection : { project, connection };
}

/** Has the sweep poll a connected project from now on, or leave it alone. */
export function schedulePolls({ db, now }: Scope, project: Project): Statement[] {
  const { id: projectId, workspaceId } = project;
  const dueAt = project.connectionId !== null && project.polling ? now : null;
  const row = db.insert(polls).values({ projectId, workspaceId, dueAt });
  return [row.onConflictDoUpdate({ target: polls.projectId, set: { dueAt } })];
}
