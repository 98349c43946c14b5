import { and, asc, eq, inArray, isNull, lte, type SQL, sql } from "drizzle-orm";
import pLimit from "p-limit";
import { workKind } from "../../core/forges/record.ts";
import type { RemovalReason } from "../../core/platform/item.ts";
import { callsPerSandbox } from "../../core/platform/task.ts";
import { hourMs } from "../../core/platform/time.ts";
import type { Env } from "../platform/bindings.ts";
import { among, type Database, type Statement } from "../platform/database.ts";
import type { FoundItem } from "../platform/items.ts";
import { itemObject } from "../platform/objects.ts";
import { items, tombstones, type Workspace, workspaces } from "../platform/tables.ts";
import { reviews } from "../review/examine/tables.ts";
import { type Deletion, deletions } from "./tables.ts";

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

export const stepsAtOnce = 5;

/** A run that was in flight may store a blob after the rest have gone. */
const lastLookAfterMs = hourMs;

/** Removes some of a workspace's objects or blobs. False when none are left. */
async function removeSome(env: Env, db: Database, workspaceId: string): Promise<boolean> {
  const found = await findItems(db, workspaceId);
  await eraseItems(env, found);
  if (found.length > 0) return true;

  const { objects } = await env.BLOBS.list({ prefix: `${workspaceId}/` });
  if (objects.length > 0) await env.BLOBS.delete(objects.map(({ key }) => key));
  return objects.length > 0;
}

export async function continueDeletion(
  env: Env,
  db: Database,
  deletion: Deletion,
): Promise<Deletion> {
  const { id, finishedAt } = deletion;
  for (let steps = 1; await removeSome(env, db, id); steps++) {
    if (steps === stepsAtOnce) return deletion;
  }

  const now = Date.now();
  const progress = {
    finishedAt: finishedAt ?? now,
    dueAt: finishedAt ? null : now + lastLookAfterMs,
  };
  await db.batch([
    db.delete(workspaces).where(eq(workspaces.id, id)),
    db.update(deletions).set(progress).where(eq(deletions.id, id)),
  ]);
  return { ...deletion, ...progress };
}

export async function continueDeletions(env: Env, db: Database, now: number): Promise<void> {
  const due = await db
    .select()
    .from(deletions)
    .where(lte(deletions.dueAt, now))
    .orderBy(asc(deletions.dueAt))
    .get();
  if (due) await continueDeletion(env, db, due);
}

/** Shuts a workspace at once, and records that it is to be removed. */
export function beginDeletion(
  db: Database,
  { id, slug }: Workspace,
  reason: string,
  now: number,
): { deletion: Deletion; statements: Statement[] } {
  const deletion = { id, slug, reason, createdAt: now, finishedAt: null, dueAt: now };
  const statements = [
    db.update(workspaces).set({ deletedAt: now }).where(eq(workspaces.id, id)),
    db
      .insert(deletions)
      .values(deletion)
      .onConflictDoUpdate({ target: deletions.id, set: deletion }),
  ];
  return { deletion, statements };
}
