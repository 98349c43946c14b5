import { and, eq, or, type SQL } from "drizzle-orm";
import type { Requirement } from "../../../core/requirements/requirement.ts";
import { numberIn } from "../../../core/requirements/words.ts";
import type { Database } from "../database.ts";
import { items } from "../items/tables.ts";
import { type RequirementRow, requirements } from "./tables.ts";

/** A requirement's item state. `witness` belongs to the part that keeps its evidence and door. */
export interface RequirementItem<Witness = unknown> {
  requirement: Requirement;
  witness: Witness;
}

export interface StoredRequirement<Witness = unknown> extends RequirementItem<Witness> {
  row: RequirementRow;
}

export async function loadRequirements<Witness = unknown>(
  db: Database,
  where: SQL | undefined,
): Promise<StoredRequirement<Witness>[]> {
  const found = await db
    .select({ row: requirements, item: items.state })
    .from(requirements)
    .innerJoin(items, eq(items.id, requirements.itemId))
    .where(where);
  return found.map(({ row, item }) => ({ row, ...(item as RequirementItem<Witness>) }));
}

/** Reads the last committed state, and does not wake the item. */
export async function loadRequirement<Witness = unknown>(
  db: Database,
  workspaceId: string,
  id: string,
): Promise<StoredRequirement<Witness> | undefined> {
  const where = and(eq(requirements.id, id), eq(requirements.workspaceId, workspaceId));
  return (await loadRequirements<Witness>(db, where))[0];
}

/** One of a project's requirements, by `REQ-12`, id or key. */
export function findRequirement(
  db: Database,
  projectId: string,
  name: string,
): Promise<RequirementRow | undefined> {
  const number = numberIn(name);
  const inProject = (condition: SQL): SQL | undefined =>
    and(eq(requirements.projectId, projectId), condition);
  const named =
    number === null
      ? or(inProject(eq(requirements.id, name)), inProject(eq(requirements.key, name)))
      : inProject(eq(requirements.number, number));
  return db.select().from(requirements).where(named).get();
}
