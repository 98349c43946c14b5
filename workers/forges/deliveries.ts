import { and, desc, eq, lte } from "drizzle-orm";
import * as z from "zod";
import { type DeliveryRow, deliveries } from "../../adapters/forges/tables.ts";
import type { Env } from "../../adapters/platform/bindings.ts";
import { commitAll, insertRows, openDatabase, readPage } from "../../adapters/platform/database.ts";
import { newId } from "../../adapters/platform/ids.ts";
import { logFailure } from "../../adapters/platform/log.ts";
import {
  type Delivery,
  type DeliveryOutcome,
  deliveryOutcome,
} from "../../core/forges/webhooks.ts";
import { admins } from "../../core/platform/access.ts";
import { isRefusal } from "../../core/platform/api/refusal.ts";
import { iso, mapPage, pageOf, pageQuery, timestamp } from "../../core/platform/api/shapes.ts";
import { forgeLimits } from "../../core/platform/limits.ts";
import type { Subject } from "../console/subject.ts";
import { operation } from "../platform/operation.ts";
import { reachConnection } from "./connections/view.ts";

const deliveryView = z
  .object({
    id: z.string(),
    forgeId: z.string().nullable(),
    name: z.string(),
    repository: z.string().nullable(),
    outcome: deliveryOutcome,
    itemIds: z.array(z.string()),
    receivedAt: timestamp,
  })
  .meta({ id: "Delivery" });

export const listDeliveries = operation({
  name: "listDeliveries",
  method: "GET",
  path: "/connections/{connection}/deliveries",
  summary: "List a connection's recent webhooks, with what became of each",
  access: admins,
  query: pageQuery,
  reply: pageOf(deliveryView),
  async run(context) {
    const connection = await reachConnection(context, context.params.connection);
    if (isRefusal(connection)) return connection;

    const where = eq(deliveries.connectionId, connection.id);
    const page = await readPage(context.db, deliveries, { where, by: ["id"] }, context.query);
    return mapPage(page, ({ id, forgeId, name, repository, outcome, itemIds, receivedAt }) => {
      return { id, forgeId, name, repository, outcome, itemIds, receivedAt: iso(receivedAt) };
    });
  },
});

export const deliveriesSubject: Subject = { title: "Deliveries", operations: [listDeliveries] };

export interface DeliveryNote {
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
