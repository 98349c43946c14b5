import { and, eq, inArray, isNotNull, isNull, lt, sql } from "drizzle-orm";
import { wakeLane } from "../../adapters/actions/wake.ts";
import type { Env } from "../../adapters/platform/bindings.ts";
import { actions } from "../../adapters/records/actions/tables.ts";
import type { Database } from "../../adapters/records/database.ts";
import { itemEvents, items } from "../../adapters/records/items/tables.ts";
import { workspaces } from "../../adapters/records/workspaces/tables.ts";
import { laneAddress } from "../../core/actions/action.ts";

const overdueMs = 30_000;
const lanesPerSweep = 50;
const noticesKeptMs = 30 * 86_400_000;
const noticesPerSweep = 500;
const laneEventsKept = 100;
const laneEventsPerSweep = 2000;

/** Wakes lanes that were never told of an action, and forgets old notices and lane events. */
export async function sweepOutbox(env: Env, db: Database, now: number): Promise<void> {
  const overdue = await db
    .select({ workspaceId: actions.workspaceId, lane: actions.lane })
    .from(actions)
    .innerJoin(workspaces, eq(workspaces.id, actions.workspaceId))
    .where(
      and(
        isNotNull(actions.nextAt),
        lt(actions.nextAt, now - overdueMs),
        eq(workspaces.deliveryPaused, false),
        isNull(workspaces.deletedAt),
      ),
    )
    .groupBy(actions.workspaceId, actions.lane)
    .orderBy(sql`random()`)
    .limit(lanesPerSweep);
  await Promise.all(overdue.map((one) => wakeLane(env, laneAddress(one.workspaceId, one.lane))));

  // Other actions go with their item. A published comment's stays, since it holds the key.
  const old = db
    .select({ id: actions.id })
    .from(actions)
    .where(and(sql`${actions.lane} = 'webhooks'`, lt(actions.createdAt, now - noticesKeptMs)))
    .limit(noticesPerSweep);
  await db.delete(actions).where(inArray(actions.id, old));

  // A lane is never retired, and its events only say that an action was queued. The joins are
  // crossed to fix their order, so that each step is a seek.
  const stale = sql`select event.id from ${workspaces} as workspace
    cross join ${items} as lane on lane.workspace_id = workspace.id and lane.kind = 'connection'
    cross join ${itemEvents} as event
      on event.item_id = lane.id and event.sequence <= lane.sequence - ${laneEventsKept}
    limit ${laneEventsPerSweep}`;
  await db.delete(itemEvents).where(sql`${itemEvents.id} in (${stale})`);
}
