import { and, asc, eq, isNull, lte } from "drizzle-orm";
import pLimit from "p-limit";
import type { Env } from "../../adapters/platform/bindings.ts";
import { logFailure } from "../../adapters/platform/log.ts";
import { itemObject } from "../../adapters/platform/objects.ts";
import type { Database } from "../../adapters/records/database.ts";
import { items } from "../../adapters/records/items/tables.ts";
import { workspaces } from "../../adapters/records/workspaces/tables.ts";
import { callsPerSandbox } from "../../core/sandboxes/task.ts";

/** An item's own alarm gets this long before the sweep steps in. */
const graceMs = 30_000;
const wakesPerSweep = 300;

/** Restarts items whose alarm did not ring. */
export async function wakeOverdueItems(env: Env, db: Database, now: number): Promise<void> {
  const { id, workspaceId, projectId, kind, key } = items;
  const overdue = await db
    .select({ id, workspaceId, projectId, kind, key })
    .from(items)
    .innerJoin(workspaces, eq(workspaces.id, workspaceId))
    .where(and(lte(items.dueAt, now - graceMs), isNull(workspaces.deletedAt)))
    .orderBy(asc(items.dueAt))
    .limit(wakesPerSweep);

  await pLimit(callsPerSandbox).map(overdue, ({ id: itemId, ...address }) =>
    itemObject(env, itemId)
      .wake(address)
      .catch((error: unknown) => logFailure("sweep.wake_failed", error, { itemId })),
  );
}
