import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import type { SeatHolder } from "../../core/platform/access.ts";
import type { passkeys, sessions, signInLinks } from "./tables.ts";

export function heldBy(
  table: typeof passkeys | typeof sessions | typeof signInLinks,
  { memberId, adminTokenHash }: SeatHolder,
): SQL | undefined {
  if (memberId !== null) return eq(table.memberId, memberId);
  return and(isNull(table.memberId), sql`${table.adminTokenHash} = ${adminTokenHash}`);
}
