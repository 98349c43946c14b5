import { and, eq, inArray, isNotNull, isNull, lt, sql } from "drizzle-orm";
import * as z from "zod";
import { findAction, viewAction, wakeRelay } from "../../../adapters/outbox/records.ts";
import { actions } from "../../../adapters/outbox/tables.ts";
import type { Env } from "../../../adapters/platform/bindings.ts";
import {
  type Database,
  equalIfGiven,
  ownedBy,
  readPage,
} from "../../../adapters/platform/database.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import { itemEvents, items, workspaces } from "../../../adapters/platform/tables.ts";
import {
  actionStatus,
  actionView,
  type RelayCommands,
  relayAddress,
} from "../../../core/outbox/action.ts";
import { admins } from "../../../core/platform/access.ts";
import { notFound } from "../../../core/platform/api/refusal.ts";
import { mapPage, pageOf, pageQuery } from "../../../core/platform/api/shapes.ts";
import { dayMs } from "../../../core/platform/time.ts";
import { audit, operation } from "../../platform/operation.ts";

export const listActions = operation({
  name: "listActions",
  method: "GET",
  path: "/actions",
  summary: "List everything that has left or is to leave, newest first",
  access: admins,
  query: pageQuery.extend({ status: actionStatus.optional(), item: z.string().optional() }),
  reply: pageOf(actionView),
  async run({ db, workspace, query }) {
    const where = and(
      ownedBy(actions.workspaceId, workspace.id, query.item),
      equalIfGiven(actions.status, query.status),
      equalIfGiven(actions.itemId, query.item),
    );
    return mapPage(await readPage(db, actions, { where, by: ["id"] }, query), viewAction);
  },
});

export const getAction = operation({
  name: "getAction",
  method: "GET",
  path: "/actions/{id}",
  summary: "Read one action",
  access: admins,
  reply: actionView,
  async run({ db, workspace, params }) {
    const action = await findAction(db, workspace.id, params.id);
    return action ? viewAction(action) : notFound("action", params.id);
  },
});

export const retryAction = operation({
  name: "retryAction",
  method: "POST",
  path: "/actions/{id}/retry",
  summary: "Send a failed action again, or read an unconfirmed one back again",
  access: admins,
  reply: actionView,
  status: 202,
  async run(context) {
    const { env, db, workspace, params, commit } = context;
    const action = await findAction(db, workspace.id, params.id);
    if (!action) return notFound("action", params.id);

    const relay = commandsOf<RelayCommands>(env, relayAddress(workspace.id, action.lane));
    const refusal = await relay("retryAction", { actionId: action.id });
    if (refusal) return refusal;

    const retried = (await findAction(db, workspace.id, action.id)) ?? action;
    return commit([audit(context, "action.retried", action.id)], viewAction(retried));
  },
});

const overdueMs = 30_000;
const lanesPerSweep = 50;
const noticesKeptMs = 30 * dayMs;
const noticesPerSweep = 500;
const relayEventsKept = 100;
const relayEventsPerSweep = 2000;

/** Wakes relays that were never told of an action, and forgets old notices and relay events. */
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
  await Promise.all(overdue.map((one) => wakeRelay(env, relayAddress(one.workspaceId, one.lane))));

  // Other actions go with their item. A published comment's stays, since it holds the key.
  const old = db
    .select({ id: actions.id })
    .from(actions)
    .where(and(sql`${actions.lane} = 'webhooks'`, lt(actions.createdAt, now - noticesKeptMs)))
    .limit(noticesPerSweep);
  await db.delete(actions).where(inArray(actions.id, old));

  // A relay is never retired, and its events only say that an action was queued. The joins are
  // crossed to fix their order, so that each step is a seek.
  const stale = sql`select event.id from ${workspaces} as workspace
    cross join ${items} as relay on relay.workspace_id = workspace.id and relay.kind = 'connection'
    cross join ${itemEvents} as event
      on event.item_id = relay.id and event.sequence <= relay.sequence - ${relayEventsKept}
    limit ${relayEventsPerSweep}`;
  await db.delete(itemEvents).where(sql`${itemEvents.id} in (${stale})`);
}
