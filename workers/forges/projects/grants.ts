import { and, eq } from "drizzle-orm";
import { among, insertRows, type Statement } from "../../../adapters/platform/database.ts";
import { members } from "../../../adapters/platform/tables.ts";
import { projectGrants } from "../../../adapters/workspaces/tables.ts";
import { notFound, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import type { Scope } from "../../platform/operation.ts";

export interface Grants {
  judges: string[];
  readers: string[];
}

const standings = [
  ["judges", "judge"],
  ["readers", "reader"],
] as const;

/** Reads the grants of these projects, and gives a way to look up each one's. */
export async function readGrants(
  { db }: Scope,
  projectIds: string[],
): Promise<(projectId: string) => Grants> {
  const where = among(projectGrants.projectId, projectIds);
  const rows = await db.select().from(projectGrants).where(where);
  const grouped = Map.groupBy(rows, (row) => `${row.projectId} ${row.standing}`);
  const holders = (key: string): string[] => grouped.get(key)?.map((row) => row.memberId) ?? [];
  return (id) => ({ judges: holders(`${id} judge`), readers: holders(`${id} reader`) });
}

export async function checkGrants(
  { db, workspace }: Scope,
  { judges = [], readers = [] }: Partial<Grants>,
): Promise<Refusal | null> {
  const named = [...judges, ...readers];
  const where = and(eq(members.workspaceId, workspace.id), among(members.id, named));
  const roles = new Map((await db.select().from(members).where(where)).map((m) => [m.id, m.role]));

  const stranger = named.find((id) => !roles.has(id));
  if (stranger !== undefined) return notFound("member", stranger);
  const reader = judges.find((id) => roles.get(id) === "reader");
  if (reader === undefined) return null;
  const detail = `judges: ${reader} is a reader, and a reader changes nothing.`;
  return refuse("unprocessable", "reader_cannot_judge", detail, { member: reader });
}

/** Replaces each list that is given, and leaves the other. */
export function storeGrants(
  { db, workspace }: Scope,
  projectId: string,
  grants: Partial<Grants>,
): Statement[] {
  return standings.flatMap(([list, standing]) => {
    const memberIds = grants[list];
    if (!memberIds) return [];

    const held = and(eq(projectGrants.projectId, projectId), eq(projectGrants.standing, standing));
    const grant = { workspaceId: workspace.id, projectId, standing };
    const rows = memberIds.map((memberId) => ({ ...grant, memberId }));
    return [db.delete(projectGrants).where(held), ...insertRows(db, projectGrants, rows)];
  });
}
