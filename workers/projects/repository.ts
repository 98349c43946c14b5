import { repositoryOn } from "../../adapters/connections/open.ts";
import type { Project } from "../../adapters/records/projects/tables.ts";
import { isRefusal, type Refusal, refuse } from "../../core/api/refusal.ts";
import { forgeRefusal, isForgeFailure } from "../../core/forges/failure.ts";
import type { Scope } from "../api/operation.ts";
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
