import { and, eq, type SQL, sql } from "drizzle-orm";
import pLimit from "p-limit";
import type { Env } from "../../adapters/platform/bindings.ts";
import { itemObject } from "../../adapters/platform/objects.ts";
import { among, type Database } from "../../adapters/records/database.ts";
import { items } from "../../adapters/records/items/tables.ts";
import { reviews } from "../../adapters/records/reviews/tables.ts";
import { tombstones } from "../../adapters/records/storage/tables.ts";
import type { ItemAddress } from "../../core/items/item.ts";
import { callsPerSandbox } from "../../core/sandboxes/task.ts";
import type { RemovalReason } from "../../core/storage/retention.ts";

export const itemsPerStep = 200;

export type FoundItem = ItemAddress & { id: string };

export function findItems(db: Database, workspaceId: string, where?: SQL): Promise<FoundItem[]> {
  const { id, projectId, kind, key } = items;
  return db
    .select({ id, workspaceId: items.workspaceId, projectId, kind, key })
    .from(items)
    .where(and(eq(items.workspaceId, workspaceId), where))
    .limit(itemsPerStep);
}

/** Empties each item's object, and removes its row with all that rests on it. */
export async function eraseItems(env: Env, found: FoundItem[]): Promise<void> {
  await pLimit(callsPerSandbox).map(found, (item) => itemObject(env, item.id).erase(item));
}

/** Erases items, leaving a statement in place of each and of its reviews. */
export async function removeItems(
  env: Env,
  db: Database,
  found: FoundItem[],
  reason: RemovalReason,
): Promise<void> {
  if (found.length === 0) return;

  const ids = found.map(({ id }) => id);
  const why = { reason: sql`${reason}`.as("reason"), removedAt: sql`${Date.now()}`.as("at") };
  const stones = (table: typeof items | typeof reviews, where: SQL) =>
    db
      .insert(tombstones)
      .select(
        db
          .select({ workspaceId: table.workspaceId, id: table.id, ...why })
          .from(table)
          .where(where),
      )
      .onConflictDoNothing();

  await db.batch([
    stones(items, among(items.id, ids)),
    stones(reviews, among(reviews.itemId, ids)),
  ]);
  await eraseItems(env, found);
}
