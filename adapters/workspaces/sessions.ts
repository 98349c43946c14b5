import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import type { Holder } from "../../core/workspaces/sessions.ts";
import type { passkeys, sessions, signInLinks } from "./tables.ts";

export function heldBy(
  table: typeof passkeys | typeof sessions | typeof signInLinks,
  { memberId, adminTokenHash }: Holder,
): SQL | undefined {
  if (memberId !== null) return eq(table.memberId, memberId);
  return and(isNull(table.memberId), sql`${table.adminTokenHash} = ${adminTokenHash}`);
}
