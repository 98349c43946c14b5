import { and, desc, eq, lte } from "drizzle-orm";
import type { Delivery, DeliveryOutcome } from "../../core/forges/webhooks.ts";
import type { Page, PageQuery } from "../../core/platform/api/shapes.ts";
import { forgeLimits } from "../../core/platform/limits.ts";
import type { Env } from "../platform/bindings.ts";
import {
  commitAll,
  type Database,
  insertRows,
  openDatabase,
  readPage,
} from "../platform/database.ts";
import { newId } from "../platform/ids.ts";
import { logFailure } from "../platform/log.ts";
import { type DeliveryRow, deliveries } from "./tables.ts";

export function readDeliveries(
  db: Database,
  connectionId: string,
  query: PageQuery,
): Promise<Page<DeliveryRow>> {
  const where = eq(deliveries.connectionId, connectionId);
  return readPage(db, deliveries, { where, by: ["id"] }, query);
}

export async function lastDeliveryAt(db: Database, connectionId: string): Promise<number | null> {
  const last = await db
    .select({ at: deliveries.receivedAt })
    .from(deliveries)
    .where(eq(deliveries.connectionId, connectionId))
    .orderBy(desc(deliveries.id))
    .limit(1)
    .get();
  return last?.at ?? null;
}

interface DeliveryNote {
  workspaceId: string;
  connectionId: string;
  delivery: Delivery;
  outcome: DeliveryOutcome;
  itemIds?: string[];
}

type Unwritten = Omit<DeliveryRow, "id">;

const flushAfterMs = 2000;
/** A flush that is this late died with its request, and the next delivery starts another. */
const abandonedAfterMs = 30_000;

const waiting = new Map<string, { since: number; rows: Unwritten[] }>();

async function flush(env: Env, connectionId: string): Promise<void> {
  await scheduler.wait(flushAfterMs);
  const rows = waiting.get(connectionId)?.rows ?? [];
  waiting.delete(connectionId);

  const db = openDatabase(env);
  const ours = eq(deliveries.connectionId, connectionId);
  const firstTooOld = db
    .select({ id: deliveries.id })
    .from(deliveries)
    .where(ours)
    .orderBy(desc(deliveries.id))
    .limit(1)
    .offset(forgeLimits.recentDeliveries);
  const named = rows.map((row) => ({ ...row, id: newId("dlv") }));
  await commitAll(db, [
    ...insertRows(db, deliveries, named),
    db.delete(deliveries).where(and(ours, lte(deliveries.id, firstTooOld))),
  ]);
}

/**
 * Notes what became of a verified delivery. No reply waits for D1: notes gather in the isolate and
 * are written together, so a crash can lose the last few. The events themselves are never at risk.
 */
export function noteDelivery(
  env: Env,
  context: { waitUntil(work: Promise<unknown>): void },
  { delivery, itemIds = [], ...note }: DeliveryNote,
): void {
  const { connectionId } = note;
  const receivedAt = Date.now();
  let batch = waiting.get(connectionId);
  if (!batch || receivedAt - batch.since > abandonedAfterMs) {
    batch = { since: receivedAt, rows: batch?.rows ?? [] };
    waiting.set(connectionId, batch);
    context.waitUntil(
      flush(env, connectionId).catch((error: unknown) =>
        logFailure("deliveries.not_noted", error, { connectionId }),
      ),
    );
  }

  const repository = delivery.outcome === "events" ? delivery.repository.path : null;
  const { id: forgeId, name } = delivery;
  batch.rows.push({ ...note, forgeId, name, repository, itemIds, receivedAt });
  if (batch.rows.length > forgeLimits.recentDeliveries) batch.rows.shift();
}
