import { and, eq, inArray } from "drizzle-orm";
import type { ReviewScope } from "../../../core/review/practices/scope.ts";
import { type Lineup, lineupReading } from "../../models/records/models.ts";
import { combined, type Database, type Reading, reading } from "../../platform/database.ts";
import { type Connection, connections, type Project, projects } from "../../workspaces/tables.ts";
import { scopeReading } from "../practices/practices.ts";
import { type Following, followedPractices } from "../practices/tables.ts";

/** The settings that an examination on the server rests on. Credentials in them are encrypted. */
export interface Surroundings {
  scope: ReviewScope;
  lineup: Lineup;
  project?: Project;
  connection?: Connection;
  following?: Following;
}

function projectReading(
  db: Database,
  workspaceId: string,
  projectId: string | null,
): Reading<Pick<Surroundings, "project" | "connection" | "following">> {
  if (projectId === null) return reading([], () => ({}));

  const own = and(eq(projects.id, projectId), eq(projects.workspaceId, workspaceId));
  const connected = db.select({ id: projects.connectionId }).from(projects).where(own);
  return reading(
    [
      db.select().from(projects).where(own),
      db.select().from(connections).where(inArray(connections.id, connected)),
      db.select().from(followedPractices).where(eq(followedPractices.projectId, projectId)),
    ],
    ([[project], [connection], [following]]) => ({ project, connection, following }),
  );
}

export function surroundingsReading(
  db: Database,
  workspaceId: string,
  projectId: string | null,
): Reading<Surroundings> {
  return combined(
    [
      scopeReading(db, workspaceId, projectId),
      lineupReading(db, workspaceId),
      projectReading(db, workspaceId, projectId),
    ],
    ([scope, lineup, ofProject]) => ({ ...ofProject, scope, lineup }),
  );
}
