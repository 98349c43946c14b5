import { and, desc, eq, gt, inArray, isNotNull, lt, ne, notExists, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import type { Copy } from "../../../core/actions/action.ts";
import type { Database } from "../database.ts";
import { type ActionRow, actions } from "./tables.ts";

export function findAction(
  db: Database,
  workspaceId: string,
  id: string,
): Promise<ActionRow | undefined> {
  return db
    .select()
    .from(actions)
    .where(and(eq(actions.id, id), eq(actions.workspaceId, workspaceId)))
    .get();
}

/** The lane's soonest action. One waits while an earlier write to its slot might still land. */
export function soonestAction(
  db: Database,
  workspaceId: string,
  lane: string,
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
        eq(actions.lane, lane),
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
