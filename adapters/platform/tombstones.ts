import { and, eq } from "drizzle-orm";
import { notFound, type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import { iso } from "../../core/platform/api/shapes.ts";
import type { Database } from "./database.ts";
import { tombstones } from "./tables.ts";

const causes = { retention: "its time ran out", erasure: "a person's data was erased" };

/** The refusal for a record that is not there: why it is gone, if it ever was. */
export async function whyMissing(
  db: Database,
  workspaceId: string,
  thing: string,
  id: string,
): Promise<Refusal> {
  const named = and(eq(tombstones.workspaceId, workspaceId), eq(tombstones.id, id));
  const stone = await db.select().from(tombstones).where(named).get();
  if (!stone) return notFound(thing, id);

  const { reason } = stone;
  const removedAt = iso(stone.removedAt);
  const detail = `This ${thing} was removed on ${removedAt.slice(0, 10)}: ${causes[reason]}.`;
  return refuse("gone", `removed_by_${reason}`, detail, { removedAt });
}
