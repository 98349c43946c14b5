import { and, eq, inArray, isNull, type SQL, sql } from "drizzle-orm";
import pLimit from "p-limit";
import type { Env } from "../../../adapters/platform/bindings.ts";
import { among, type Database } from "../../../adapters/platform/database.ts";
import type { FoundItem } from "../../../adapters/platform/items.ts";
import { itemObject } from "../../../adapters/platform/objects.ts";
import { items, tombstones } from "../../../adapters/platform/tables.ts";
import { reviews } from "../../../adapters/review/examine/tables.ts";
import { workKind } from "../../../core/forges/record.ts";
import type { RemovalReason } from "../../../core/platform/item.ts";
import { callsPerSandbox } from "../../../core/platform/task.ts";

export const itemsPerStep = 200;
const inboxEmptiesMs = 45_000;

export function findItems(db: Database, workspaceId: string, where?: SQL): Promise<FoundItem[]> {
  const { id, projectId, kind, key } = items;
  return db
    .select({ id, workspaceId: items.workspaceId, projectId, kind, key })
    .from(items)
    .where(and(eq(items.workspaceId, workspaceId), where))
    .limit(itemsPerStep);
}

/**
 * Whether every event that was acknowledged by `since` has left its item's inbox for D1. An inbox
 * empties itself within half a minute, so a workspace with too many items to wake waits for that.
 */
export async function emptyInboxes(
  env: Env,
  db: Database,
  workspaceId: string,
  since: number,
): Promise<boolean> {
  const waited = Date.now() - since >= inboxEmptiesMs;
  const work = inArray(items.kind, workKind.options);
  const found = await findItems(db, workspaceId, waited ? and(work, isNull(items.state)) : work);
  if (!waited && found.length === itemsPerStep) return false;

  const limit = pLimit(callsPerSandbox);
  const woken = await Promise.allSettled(
    found.map((item) => limit(() => itemObject(env, item.id).wake(item))),
  );
  return woken.every(({ status }) => status === "fulfilled");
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
