import { and, eq } from "drizzle-orm";
import type { ConnectionChange } from "../../core/forges/webhooks.ts";
import { among, commitAll, type Database } from "../records/database.ts";
import { projects } from "../records/projects/tables.ts";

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
