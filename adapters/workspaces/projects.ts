import { and, eq } from "drizzle-orm";
import type { Database } from "../platform/database.ts";
import { projectGrants } from "./tables.ts";

export async function holdsGrant(
  db: Database,
  grant: Omit<typeof projectGrants.$inferSelect, "workspaceId">,
): Promise<boolean> {
  const matches = and(
    eq(projectGrants.projectId, grant.projectId),
    eq(projectGrants.memberId, grant.memberId),
    eq(projectGrants.standing, grant.standing),
  );
  return (await db.$count(projectGrants, matches)) > 0;
}
