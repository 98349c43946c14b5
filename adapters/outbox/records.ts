import { and, desc, eq, gt, inArray, isNotNull, isNull, lt, ne, notExists, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import {
  type ActionRequest,
  type ActionView,
  type Copy,
  type RelayCommands,
  relayAddress,
} from "../../core/outbox/action.ts";
import { iso, type Page, type PageQuery } from "../../core/platform/api/shapes.ts";
import type { ItemAddress } from "../../core/platform/item.ts";
import { dayMs } from "../../core/platform/time.ts";
import type { Env } from "../platform/bindings.ts";
import type { Database, Statement } from "../platform/database.ts";
import { equalIfGiven, findOwned, ownedBy, readPage, someRows } from "../platform/database.ts";
import { newId } from "../platform/ids.ts";
import { addressOf } from "../platform/items.ts";
import { logFailure } from "../platform/log.ts";
import { commandsOf } from "../platform/objects.ts";
import { itemEvents, items, workspaces } from "../platform/tables.ts";
import { type ActionRow, actions } from "./tables.ts";

/** Call once a stored action has committed. If this fails, the sweep finds the action. */
export async function wakeRelay(env: Env, relay: ItemAddress): Promise<void> {
  await commandsOf<RelayCommands>(env, relay)("lookAgain", null).catch((error: unknown) =>
    logFailure("outbox.wake_failed", error, { workspaceId: relay.workspaceId }),
  );
}

/** Call when a workspace's delivery is no longer paused. */
export async function resumeOutbox(env: Env, db: Database, workspaceId: string): Promise<void> {
  const waiting = await db
    .selectDistinct({ lane: actions.lane })
    .from(actions)
    .where(and(eq(actions.workspaceId, workspaceId), isNotNull(actions.nextAt)));
  await Promise.all(waiting.map(({ lane }) => wakeRelay(env, relayAddress(workspaceId, lane))));
}

export function findAction(
  db: Database,
  workspaceId: string,
  id: string,
): Promise<ActionRow | undefined> {
  return findOwned(db, actions, workspaceId, id);
}

export function findActionByKey(
  db: Database,
  workspaceId: string,
  key: string,
): Promise<ActionRow | undefined> {
  return db
    .select()
    .from(actions)
    .where(and(eq(actions.workspaceId, workspaceId), eq(actions.key, key)))
    .get();
}

export function actionsOf(
  db: Database,
  workspaceId: string,
  query: PageQuery & { status?: string; item?: string },
): Promise<Page<ActionRow>> {
  const where = and(
    ownedBy(actions.workspaceId, workspaceId, query.item),
    equalIfGiven(actions.status, query.status),
    equalIfGiven(actions.itemId, query.item),
  );
  return readPage(db, actions, { where, by: ["id"] }, query);
}

/** The relay's soonest action. One waits while an earlier write to its slot might still land. */
export function soonestAction(
  db: Database,
  workspaceId: string,
  relay: string,
  readbacksOnly: boolean,
): Promise<Pick<ActionRow, "id" | "step" | "nextAt"> | undefined> {
  const earlier = alias(actions, "earlier");
  const unsettled = db
    .select({ one: sql`1` })
    .from(earlier)
    .where(
      and(
        eq(earlier.workspaceId, actions.workspaceId),
        eq(earlier.slot, actions.slot),
        lt(earlier.position, actions.position),
        sql`+${earlier.status} in ('sending', 'unconfirmed')`,
      ),
    );
  return db
    .select({ id: actions.id, step: actions.step, nextAt: actions.nextAt })
    .from(actions)
    .where(
      and(
        eq(actions.workspaceId, workspaceId),
        eq(actions.lane, relay),
        isNotNull(actions.nextAt),
        readbacksOnly ? ne(actions.status, "pending") : undefined,
        notExists(unsettled),
      ),
    )
    .orderBy(actions.nextAt, actions.id)
    .limit(1)
    .get();
}

export interface SlotFacts {
  overtaken: boolean;
  /** What an earlier action of the slot left, to be edited. */
  copy: Copy | undefined;
}

export async function readSlot(db: Database, action: ActionRow): Promise<SlotFacts> {
  const inSlot = and(eq(actions.workspaceId, action.workspaceId), eq(actions.slot, action.slot));
  const [newer, [landed]] = await db.batch([
    db
      .select({ id: actions.id })
      .from(actions)
      .where(and(inSlot, gt(actions.position, action.position)))
      .limit(1),
    db
      .select({ copies: actions.copies })
      .from(actions)
      .where(and(inSlot, inArray(sql`+${actions.status}`, ["published", "reconciled"])))
      .orderBy(desc(actions.position))
      .limit(1),
  ]);
  return { overtaken: newer.length > 0, copy: landed?.copies.main };
}

interface StoredAction {
  id: string;
  relay: ItemAddress;
  statements: Statement[];
}

interface Source {
  workspaceId: string;
  now: number;
  item?: ItemAddress & { id: string };
}

/** The row for a new action, for the caller's own batch. Its relay must then be woken. */
export function storeAction(
  db: Database,
  { workspaceId, now, item }: Source,
  { key, slot = key, project, order, tag, gated = false }: ActionRequest,
): StoredAction {
  const connectionId = order.type === "webhook" ? null : (project?.connectionId ?? undefined);
  if (connectionId === undefined) throw new Error(`a ${order.type} action needs a connection`);

  const id = newId("act");
  const relay = relayAddress(workspaceId, connectionId);
  const sameSlot = and(eq(actions.workspaceId, workspaceId), eq(actions.slot, slot));
  const listens = item && (gated || tag !== undefined);
  const insert = db.insert(actions).values({
    id,
    workspaceId,
    key,
    slot,
    order,
    createdAt: now,
    nextAt: now,
    position: sql`(select coalesce(max(position), 0) + 1 from ${actions} where ${sameSlot})`,
    lane: relay.key,
    projectId: project?.id ?? null,
    itemId: item?.id ?? null,
    asker: listens ? { item: addressOf(item), tag: tag ?? null, gated } : null,
  });
  const once = insert.onConflictDoNothing({ target: [actions.workspaceId, actions.key] });
  return { id, relay, statements: [once] };
}

export function viewAction(row: ActionRow): ActionView {
  const { id, key, status, reason, detail, projectId, itemId, sends } = row;
  return {
    id,
    key,
    type: row.order.type,
    status,
    reason,
    detail,
    projectId,
    itemId,
    sends,
    copies: Object.values(row.copies),
    createdAt: iso(row.createdAt),
    nextAt: iso(row.nextAt),
    settledAt: iso(row.settledAt),
  };
}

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
  const old = and(sql`${actions.lane} = 'webhooks'`, lt(actions.createdAt, now - noticesKeptMs));
  await db.delete(actions).where(someRows(db, actions.id, old, noticesPerSweep));

  // A relay is never retired, and its events only say that an action was queued. The joins are
  // crossed to fix their order, so that each step is a seek.
  const stale = sql`select event.id from ${workspaces} as workspace
    cross join ${items} as relay on relay.workspace_id = workspace.id and relay.kind = 'connection'
    cross join ${itemEvents} as event
      on event.item_id = relay.id and event.sequence <= relay.sequence - ${relayEventsKept}
    limit ${relayEventsPerSweep}`;
  await db.delete(itemEvents).where(sql`${itemEvents.id} in (${stale})`);
}
