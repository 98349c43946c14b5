import { and, eq, ne, sql } from "drizzle-orm";
import type { Delivery, DeliveryOutcome } from "../../core/forges/webhooks.ts";
import { type Page, type PageQuery, writeCursor } from "../../core/platform/api/shapes.ts";
import { forgeLimits } from "../../core/platform/limits.ts";
import type { Env } from "../platform/bindings.ts";
import { type Database, openDatabase } from "../platform/database.ts";
import { newestFirst, newId } from "../platform/ids.ts";
import { logFailure } from "../platform/log.ts";
import { deliveries, type NotedDelivery } from "./tables.ts";

export async function readDeliveries(
  db: Database,
  connectionId: string,
  { cursor, limit }: PageQuery,
): Promise<Page<NotedDelivery>> {
  const rows = await db.select().from(deliveries).where(eq(deliveries.connectionId, connectionId));
  const all = rows
    .flatMap(({ entries }) => entries)
    .filter(({ id }) => !cursor || id < String(cursor[0]))
    .sort(newestFirst);
  const last = all.length > limit ? all[limit - 1] : undefined;
  return { data: all.slice(0, limit), next: last ? writeCursor([last.id]) : null };
}

export async function lastDeliveryAt(db: Database, connectionId: string): Promise<number | null> {
  return (await readDeliveries(db, connectionId, { limit: 1 })).data[0]?.receivedAt ?? null;
}

interface DeliveryNote {
  workspaceId: string;
  connectionId: string;
  delivery: Delivery;
  outcome: DeliveryOutcome;
  itemIds?: string[];
}

type Unwritten = Omit<NotedDelivery, "id">;

const flushAfterMs = 2000;
/** A flush that is this late died with its request, and the next delivery starts another. */
const abandonedAfterMs = 30_000;

const waiting = new Map<string, { since: number; rows: Unwritten[] }>();

async function flush(env: Env, workspaceId: string, connectionId: string): Promise<void> {
  await scheduler.wait(flushAfterMs);
  const rows = waiting.get(connectionId)?.rows ?? [];
  waiting.delete(connectionId);

  const db = openDatabase(env);
  const ours = eq(deliveries.connectionId, connectionId);
  const named = JSON.stringify(rows.map((row) => ({ ...row, id: newId("dlv") })));
  // Merged in SQL, since other isolates write the same row.
  const entries = sql`(select json_group_array(json(value)) from (
    select value, value ->> 'id' as id from json_each(${named})
    union all select value, value ->> 'id' from ${deliveries}, json_each(${deliveries.entries}) where ${ours}
    order by id desc limit ${forgeLimits.recentDeliveries}))`;
  await db.batch([
    db
      .insert(deliveries)
      .values({ id: connectionId, workspaceId, connectionId, entries })
      .onConflictDoUpdate({ target: deliveries.id, set: { entries: sql`excluded.entries` } }),
    db.delete(deliveries).where(and(ours, ne(deliveries.id, connectionId))),
  ]);
}

/**
 * Notes what became of a verified delivery. No reply waits for D1: notes gather in the isolate and
 * are written together, so a crash can lose the last few. The events themselves are never at risk.
 */
export function noteDelivery(
  env: Env,
  context: { waitUntil(work: Promise<unknown>): void },
  { workspaceId, connectionId, delivery, outcome, itemIds = [] }: DeliveryNote,
): void {
  const receivedAt = Date.now();
  let batch = waiting.get(connectionId);
  if (!batch || receivedAt - batch.since > abandonedAfterMs) {
    batch = { since: receivedAt, rows: batch?.rows ?? [] };
    waiting.set(connectionId, batch);
    context.waitUntil(
      flush(env, workspaceId, connectionId).catch((error: unknown) =>
        logFailure("deliveries.not_noted", error, { connectionId }),
      ),
    );
  }

  const repository = delivery.outcome === "events" ? delivery.repository.path : null;
  const { id: forgeId, name } = delivery;
  batch.rows.push({ forgeId, name, repository, outcome, itemIds, receivedAt });
  if (batch.rows.length > forgeLimits.recentDeliveries) batch.rows.shift();
}
