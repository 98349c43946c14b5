import * as z from "zod";
import { hostFor, repositoryOn } from "../../../adapters/forges/connections.ts";
import { slugsByRepository } from "../../../adapters/forges/project-records.ts";
import type { Connection } from "../../../adapters/workspaces/tables.ts";
import { forgePath } from "../../../core/forges/access.ts";
import { forgeRefusal, isForgeFailure } from "../../../core/forges/failure.ts";
import { type ForgeHost, foundRepositories } from "../../../core/forges/setup.ts";
import { admins } from "../../../core/platform/access.ts";
import { isRefusal } from "../../../core/platform/api/refusal.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { reachConnection } from "./view.ts";

/** A path with a slash names a repository, or else a subgroup. */
async function repositoriesAt(
  { env, db }: Scope,
  connection: Connection,
  path: string,
): ReturnType<ForgeHost["repositories"]> {
  const host = await hostFor(env, db, connection);
  if (!path.includes("/")) return host.repositories(path);

  const one = await (await repositoryOn(env, db, connection, { repository: path })).repository();
  if (!isForgeFailure(one)) return { repositories: [one], complete: true };
  if (one.failed !== "not_found") return one;
  const below = await host.repositories(path);
  return isForgeFailure(below) || below.repositories.length === 0 ? one : below;
}

export const findRepositories = operation({
  name: "findRepositories",
  method: "GET",
  path: "/connections/{connection}/repositories",
  summary: "Ask the forge for a repository, or for all those of an organisation, group or user",
  access: admins,
  query: z.object({ path: forgePath }),
  reply: foundRepositories,
  async run(context) {
    const { db, workspace, params, query } = context;
    const connection = await reachConnection(context, params.connection);
    if (isRefusal(connection)) return connection;
    const found = await repositoriesAt(context, connection, query.path);
    if (isForgeFailure(found)) return forgeRefusal(found);

    const slugs = await slugsByRepository(db, workspace.id, connection.apiUrl);
    const repositories = found.repositories.map(({ id, path, archived }) => {
      return { id, path, archived, project: slugs.get(id) ?? null };
    });
    return { repositories, complete: found.complete };
  },
});
