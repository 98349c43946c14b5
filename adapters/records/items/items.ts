import { and, eq } from "drizzle-orm";
import type { ItemAddress } from "../../../core/items/item.ts";
import { among, type Database } from "../database.ts";
import { type ItemRow, itemEvents, items } from "./tables.ts";

export function findItem(
  db: Database,
  workspaceId: string,
  id: string,
): Promise<ItemRow | undefined> {
  return db
    .select()
    .from(items)
    .where(and(eq(items.id, id), eq(items.workspaceId, workspaceId)))
    .get();
}

export function addressOf({ workspaceId, projectId, kind, key }: ItemAddress): ItemAddress {
  return { workspaceId, projectId, kind, key };
}

/** Which of these deliveries the item has already taken. */
export async function knownDeliveries(
  db: Database,
  itemId: string,
  deliveryIds: string[],
): Promise<Set<string | null>> {
  const rows = await db
    .select({ deliveryId: itemEvents.deliveryId })
    .from(itemEvents)
    .where(and(eq(itemEvents.itemId, itemId), among(itemEvents.deliveryId, deliveryIds)));
  return new Set(rows.map((row) => row.deliveryId));
}
