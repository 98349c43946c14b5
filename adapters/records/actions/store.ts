import { and, eq, sql } from "drizzle-orm";
import { type ActionRequest, laneAddress } from "../../../core/actions/action.ts";
import type { ItemAddress } from "../../../core/items/item.ts";
import { newId } from "../../platform/ids.ts";
import type { Database, Statement } from "../database.ts";
import { addressOf } from "../items/items.ts";
import { actions } from "./tables.ts";

export interface StoredAction {
  id: string;
  lane: ItemAddress;
  statements: Statement[];
}

interface Source {
  workspaceId: string;
  now: number;
  item?: ItemAddress & { id: string };
}

/** The row for a new action, for the caller's own batch. Its lane must then be woken. */
export function storeAction(
  db: Database,
  { workspaceId, now, item }: Source,
  { key, slot = key, project, order, tag, gated = false }: ActionRequest,
): StoredAction {
  const connectionId = order.type === "webhook" ? null : (project?.connectionId ?? undefined);
  if (connectionId === undefined) throw new Error(`a ${order.type} action needs a connection`);

  const id = newId("act");
  const lane = laneAddress(workspaceId, connectionId);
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
    lane: lane.key,
    projectId: project?.id ?? null,
    itemId: item?.id ?? null,
    asker: listens ? { item: addressOf(item), tag: tag ?? null, gated } : null,
  });
  const once = insert.onConflictDoNothing({ target: [actions.workspaceId, actions.key] });
  return { id, lane, statements: [once] };
}
