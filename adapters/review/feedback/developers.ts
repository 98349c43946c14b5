import { and, eq, or, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { among, type Database } from "../../platform/database.ts";
import { forgeAccounts, projects } from "../../workspaces/tables.ts";

/** One of a member's forge accounts. Two forges may give one id to different people. */
export interface DeveloperAccount {
  accountId: string;
  login: string;
  /** The projects in which that id means this member. */
  projectIds: string[];
}

export async function accountsOf(db: Database, memberId: string): Promise<DeveloperAccount[]> {
  const { accountId, login, connectionId } = forgeAccounts;
  const rows = await db
    .select({ accountId, login, connectionId, projectId: projects.id })
    .from(forgeAccounts)
    .leftJoin(projects, eq(projects.connectionId, connectionId))
    .where(eq(forgeAccounts.memberId, memberId));

  const grouped = Map.groupBy(rows, (row) => `${row.connectionId}/${row.accountId}`);
  return [...grouped.values()].flatMap((group) =>
    group.slice(0, 1).map((first) => ({
      accountId: first.accountId,
      login: first.login,
      projectIds: group.flatMap(({ projectId }) => projectId ?? []),
    })),
  );
}

/** Matches the rows that concern these accounts, and none if there are none. */
export function concerning(
  table: { developerId: SQLiteColumn; projectId: SQLiteColumn },
  accounts: DeveloperAccount[],
): SQL {
  const each = accounts.map(({ accountId, projectIds }) =>
    and(eq(table.developerId, accountId), among(table.projectId, projectIds)),
  );
  // The plain list of ids is what lets an index serve several accounts.
  const ids = accounts.map(({ accountId }) => accountId);
  return (
    (each.length > 1 ? and(among(table.developerId, ids), or(...each)) : each[0]) ?? sql`false`
  );
}
