import {
  and,
  desc,
  eq,
  getTableColumns,
  gt,
  inArray,
  isNotNull,
  isNull,
  lt,
  ne,
  notExists,
  type SQL,
  sql,
} from "drizzle-orm";
import { alias, type SQLiteColumn } from "drizzle-orm/sqlite-core";
import {
  type ActionRequest,
  type ActionStatus,
  type ActionView,
  type Copy,
  hasLanded,
  type RelayCommands,
  relayAddress,
} from "../../core/outbox/action.ts";
import type { Progress } from "../../core/outbox/progress.ts";
import { iso, type Page, type PageQuery } from "../../core/platform/api/shapes.ts";
import type { ItemAddress } from "../../core/platform/item.ts";
import { dayMs } from "../../core/platform/time.ts";
import { type Connected, connectedReading } from "../forges/connections.ts";
import type { Env } from "../platform/bindings.ts";
import {
  combined,
  type Database,
  equalIfGiven,
  findOwned,
  ownedBy,
  type Reading,
  reading,
  readPage,
  type Statement,
  someRows,
} from "../platform/database.ts";
import { newId } from "../platform/ids.ts";
import { addressOf } from "../platform/items.ts";
import { logFailure } from "../platform/log.ts";
import { commandsOf } from "../platform/objects.ts";
import { workspaces } from "../platform/tables.ts";
import { type ActionRow, actions, type OpenAction, offCourse } from "./tables.ts";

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

/** Those of a status, in the words that lead to its index. Most are published, so that needs none. */
function inStatus(
  db: Database,
  workspaceId: string,
  status?: ActionStatus,
  item?: string,
): SQL | undefined {
  const stands = equalIfGiven(actions.status, status);
  const owned = ownedBy(actions.workspaceId, workspaceId, item);
  if (item !== undefined || !status || status === "published") return and(owned, stands);
  if (status !== "pending" && status !== "sending") return and(owned, stands, offCourse);

  const open = db
    .select({ id: actions.id })
    .from(actions)
    .where(and(owned, isNotNull(actions.nextAt)));
  return and(inArray(actions.id, open), stands);
}

export function actionsOf(
  db: Database,
  workspaceId: string,
  query: PageQuery & { status?: ActionStatus; item?: string },
): Promise<Page<ActionRow>> {
  const where = and(
    inStatus(db, workspaceId, query.status, query.item),
    equalIfGiven(actions.itemId, query.item),
  );
  return readPage(db, actions, { where, by: ["id"] }, query);
}

/** Whether its relay still has something to do for it, unasked. */
export function isOpen(action: ActionRow | undefined): action is OpenAction {
  return action !== undefined && action.nextAt !== null;
}

export interface Lane {
  soonest: OpenAction | undefined;
  /** Whether it has more than one open action. */
  crowded: boolean;
}

/** A relay's open actions. One waits while an earlier write to its slot might still land. */
export function laneReading(
  db: Database,
  workspaceId: string,
  relay: string,
  readbacksOnly: boolean,
): Reading<Lane> {
  const open = and(
    eq(actions.workspaceId, workspaceId),
    eq(actions.lane, relay),
    isNotNull(actions.nextAt),
  );
  const earlier = alias(actions, "earlier");
  const unsettled = db
    .select({ one: sql`1` })
    .from(earlier)
    .where(
      and(
        eq(earlier.workspaceId, actions.workspaceId),
        sql`${earlier.slot} = ${actions.slot} and ${earlier.slot} <> ''`,
        lt(earlier.position, actions.position),
        sql`+${earlier.status} in ('sending', 'unconfirmed')`,
      ),
    );

  return reading(
    [
      db
        .select()
        .from(actions)
        .where(
          and(
            open,
            readbacksOnly ? ne(actions.status, "pending") : undefined,
            notExists(unsettled),
          ),
        )
        .orderBy(actions.nextAt, actions.id)
        .limit(1),
      db.select({ id: actions.id }).from(actions).where(open).limit(2),
    ],
    ([first, some]) => ({ soonest: first.find(isOpen), crowded: some.length > 1 }),
  );
}

function inSlot(workspaceId: string, slot: string | SQL): SQL {
  return sql`${actions.workspaceId} = ${workspaceId} and ${actions.slot} = ${slot} and ${actions.slot} <> ''`;
}

/** All that carrying out an action takes. */
export interface Errand {
  action: OpenAction;
  place: Connected;
  /** Whether its slot has a newer action. */
  overtaken: boolean;
  /** What an earlier action of the slot left, to be edited. */
  copy: Copy | undefined;
}

/** Null for an action that has settled or is gone. */
export function errandReading(
  db: Database,
  workspaceId: string,
  id: string,
): Reading<Errand | null> {
  const named = and(eq(actions.id, id), eq(actions.workspaceId, workspaceId));
  const own = (column: SQLiteColumn): SQL =>
    sql`${db.select({ column }).from(actions).where(named)}`;
  const sameSlot = inSlot(workspaceId, own(actions.slot));

  const errand = reading(
    [
      db.select().from(actions).where(named),
      db
        .select({ id: actions.id })
        .from(actions)
        .where(and(sameSlot, gt(actions.position, own(actions.position))))
        .limit(1),
      db
        .select({ copies: actions.copies })
        .from(actions)
        .where(and(sameSlot, inArray(sql`+${actions.status}`, ["published", "reconciled"])))
        .orderBy(desc(actions.position))
        .limit(1),
    ],
    ([[action], newer, [landed]]) =>
      isOpen(action) ? { action, overtaken: newer.length > 0, copy: landed?.copies.main } : null,
  );
  return combined(
    [errand, connectedReading(db, own(actions.projectId))],
    ([found, place]) => found && { ...found, place },
  );
}

/** The rule that `changeAction` breaks when the action has been erased. */
export const actionGone = "actions.id";

/**
 * Takes an action one step on. Once nothing can send it again, it gives up its words, which its item
 * has. One of no item keeps them, since they tell a repeated request from a reused key.
 */
export function changeAction(
  db: Database,
  action: ActionRow,
  changes: Partial<Progress>,
): Statement[] {
  const { status, nextAt } = { ...action, ...changes };
  const spent = action.itemId && nextAt === null && (hasLanded(status) || status === "withheld");
  const emptied = spent && { order: { type: action.order.type }, asker: null };
  const named = eq(actions.id, action.id);
  const nulls = sql.raw(Object.keys(getTableColumns(actions)).fill("null").join());
  return [
    db
      .insert(actions)
      .select(
        sql`select ${nulls} where ${notExists(db.select({ one: sql`1` }).from(actions).where(named))}`,
      ),
    db
      .update(actions)
      .set({ ...changes, ...emptied, step: action.step + 1 })
      .where(named),
  ];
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
  { key, slot = "", project, order, tag, gated = false }: ActionRequest,
): StoredAction {
  const connectionId = order.type === "webhook" ? null : (project?.connectionId ?? undefined);
  if (connectionId === undefined) throw new Error(`a ${order.type} action needs a connection`);

  const id = newId("act");
  const relay = relayAddress(workspaceId, connectionId);
  const listens = item && (gated || tag !== undefined);
  const insert = db.insert(actions).values({
    id,
    workspaceId,
    key,
    slot,
    order,
    createdAt: now,
    nextAt: now,
    position: sql`(select coalesce(max(position), 0) + 1 from ${actions} where ${inSlot(workspaceId, slot)})`,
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

/** Wakes relays that were never told of an action, and forgets old notices. */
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
}
