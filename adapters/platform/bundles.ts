import { and, asc, between, eq, isNull } from "drizzle-orm";
import pLimit from "p-limit";
import { callsPerSandbox } from "../../core/platform/task.ts";
import { dayMs } from "../../core/platform/time.ts";
import type { Env } from "./bindings.ts";
import { itemBlobKey } from "./blobs.ts";
import { among, commitAll, type Database } from "./database.ts";
import { firstIdAt, periodOf } from "./ids.ts";
import { logFailure } from "./log.ts";
import { eventBundles, type ItemEventRow } from "./tables.ts";

// A bundle holds an item's events of one period, a line each. Once few readers want it, it goes
// cold: its lines move to a blob, and its row keeps only what a listing sorts and filters by.

export const unlistedEvents = ["ci_followed"];

const coldAfterMs = 30 * dayMs;
const bundlesPerStep = 50;

type Bundle = typeof eventBundles.$inferSelect;
export type BundleName = Pick<Bundle, "workspaceId" | "itemId" | "period" | "part">;

export type Line = [
  id: string,
  sequence: number,
  deliveryId: string | null,
  name: string,
  data: unknown,
  actor: ItemEventRow["actor"],
  createdAt: number,
];

function blobNameOf({ period, part }: Pick<Bundle, "period" | "part">): string {
  return `${period}.${part}`;
}

function keyOf(bundle: BundleName): string {
  return itemBlobKey(bundle.workspaceId, bundle.itemId, blobNameOf(bundle));
}

/** The whole lines of cold bundles, by their events' ids. A bundle may be named many times. */
export async function readCold(env: Env, bundles: BundleName[]): Promise<Map<string, Line>> {
  const lists = await pLimit(callsPerSandbox).map(new Set(bundles.map(keyOf)), async (key) => {
    const lines = await (await env.BLOBS.get(key))?.json<Line[]>();
    // Removal takes the blob before the row.
    if (!lines) logFailure("events.body_missing", "no blob", { key });
    return lines ?? [];
  });
  return new Map(lists.flat().map((line) => [line[0], line]));
}

/** An event that listings leave out keeps its name, by which they do. */
function remnantOf([id, sequence, , name]: Line): string {
  return JSON.stringify(
    unlistedEvents.includes(name) ? [id, sequence, null, name] : [id, sequence],
  );
}

/** Sends some of a workspace's old bundles cold, from a period on, and gives the one to go on from. */
export async function coolBundles(
  env: Env,
  db: Database,
  workspaceId: string,
  from: string,
  now: number,
): Promise<{ from: string; more: boolean }> {
  const { period, itemId, part, cold } = eventBundles;
  const due = between(period, from, periodOf(firstIdAt("evt", now - coldAfterMs)));
  const found = await db
    .select()
    .from(eventBundles)
    .where(and(eq(eventBundles.workspaceId, workspaceId), due, isNull(cold)))
    .orderBy(asc(period))
    .limit(bundlesPerStep);
  await pLimit(callsPerSandbox).map(found, (one) => env.BLOBS.put(keyOf(one), `[${one.events}]`));

  // SQLite reuses the room of a row that is deleted, but not of one that shrinks in an older page.
  const swaps = found.flatMap((one) => {
    const stubs = (JSON.parse(`[${one.events}]`) as Line[]).map(remnantOf).join();
    const named = and(eq(itemId, one.itemId), eq(period, one.period), eq(part, one.part));
    return [
      db.delete(eventBundles).where(named),
      db.insert(eventBundles).values({ ...one, events: stubs, cold: true }),
    ];
  });
  await commitAll(db, swaps);
  return { from: found.at(-1)?.period ?? from, more: found.length === bundlesPerStep };
}

/** Which of these blobs' names a bundle has. */
export async function sparedBundles(db: Database, names: string[]): Promise<string[]> {
  const { itemId, period, part } = eventBundles;
  const ids = names
    .filter((name) => name.includes(".evt_"))
    .map((name) => name.split(".")[0] ?? "");
  if (ids.length === 0) return [];

  const rows = await db
    .select({ itemId, period, part })
    .from(eventBundles)
    .where(among(itemId, ids));
  return rows.map((row) => `${row.itemId}.${blobNameOf(row)}`);
}
