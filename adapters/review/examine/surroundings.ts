import { eq } from "drizzle-orm";
import type { ReviewScope } from "../../../core/review/practices/scope.ts";
import { type Connected, connectedReading } from "../../forges/connections.ts";
import { type Lineup, lineupReading } from "../../models/records/models.ts";
import { combined, type Database, type Reading, reading } from "../../platform/database.ts";
import { scopeReading } from "../practices/practices.ts";
import { type Following, followedPractices } from "../practices/tables.ts";

/** The settings that an examination on the server rests on. Credentials in them are encrypted. */
export interface Surroundings extends Connected {
  scope: ReviewScope;
  lineup: Lineup;
  following?: Following;
}

function projectReading(
  db: Database,
  projectId: string | null,
): Reading<Pick<Surroundings, "project" | "connection" | "following">> {
  if (projectId === null) return reading([], () => ({}));

  const followed = db
    .select()
    .from(followedPractices)
    .where(eq(followedPractices.projectId, projectId));
  return combined(
    [connectedReading(db, projectId), reading([followed], ([[following]]) => following)],
    ([connected, following]) => ({ ...connected, following }),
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
      projectReading(db, projectId),
    ],
    ([scope, lineup, ofProject]) => ({ ...ofProject, scope, lineup }),
  );
}
