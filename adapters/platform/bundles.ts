import { and, asc, between, eq, isNull, lte } from "drizzle-orm";
import pLimit from "p-limit";
import { sha256 } from "../../core/platform/digest.ts";
import { callsPerSandbox } from "../../core/platform/task.ts";
import { dayMs } from "../../core/platform/time.ts";
import type { Env } from "./bindings.ts";
import { itemBlobKey, readItemBlobs } from "./blobs.ts";
import { among, commitAll, type Database, insertRows, type Statement } from "./database.ts";
import { firstIdAt, periodOf } from "./ids.ts";
import { eventBundles, type ItemEventRow } from "./tables.ts";

// A bundle holds an item's events of one period, a line each. Once few readers want it, it goes
// cold: its lines move to a blob, and its row keeps only what a listing sorts and filters by. The
// item's later bundles go with it, so that a page of its events reads one blob for each month.

export const unlistedEvents = ["ci_followed"];

const coldAfterMs = 30 * dayMs;
const bundlesPerStep = 50;
const blobPrefix = "events.";
const digestLength = 12;

type Bundle = typeof eventBundles.$inferSelect;
type ColdBundle = Pick<Bundle, "workspaceId" | "itemId" | "cold">;

export type Line = [
  id: string,
  sequence: number,
  deliveryId: string | null,
  name: string,
  data: unknown,
  actor: ItemEventRow["actor"],
  createdAt: number,
];

function keyOf({ workspaceId, itemId, cold }: ColdBundle): string {
  return itemBlobKey(workspaceId, itemId, blobPrefix + cold);
}

/** The whole lines of cold bundles, by their events' ids. A bundle may be named many times. */
export async function readCold(env: Env, bundles: ColdBundle[]): Promise<Map<string, Line>> {
  const lists = await readItemBlobs<Line>(env, new Set(bundles.map(keyOf)));
  return new Map(lists.flat().map((line) => [line[0], line]));
}

/** An event that listings leave out keeps its name, by which they do. */
function remnantOf([id, sequence, , name]: Line): string {
  return JSON.stringify(
    unlistedEvents.includes(name) ? [id, sequence, null, name] : [id, sequence],
  );
}

/** Stores one item's bundles as a blob, and gives the statements that turn their rows cold. */
async function storeCold(env: Env, db: Database, bundles: Bundle[]): Promise<Statement[]> {
  const { itemId, period } = eventBundles;
  const [oldest, newest] = [bundles[0], bundles.at(-1)] as [Bundle, Bundle];
  const body = `[${bundles.map(({ events }) => events).join()}]`;
  // Named for its content, so that two sweeps that overlap cannot write over each other.
  const digest = sha256(body).slice(0, digestLength);
  await env.BLOBS.put(keyOf({ ...newest, cold: digest }), body);

  const rows = bundles.map((one) => {
    const events = (JSON.parse(`[${one.events}]`) as Line[]).map(remnantOf).join();
    return { ...one, events, cold: digest };
  });
  // SQLite reuses the room of a row that is deleted, but not of one that shrinks in an older page.
  const stored = and(eq(itemId, newest.itemId), between(period, oldest.period, newest.period));
  return [db.delete(eventBundles).where(stored), ...insertRows(db, eventBundles, rows)];
}

/** Sends some of a workspace's old bundles cold, from a period on, and gives the one to go on from. */
export async function coolBundles(
  env: Env,
  db: Database,
  workspaceId: string,
  from: string,
  now: number,
): Promise<{ from: string; more: boolean }> {
  const { period, itemId, cold } = eventBundles;
  const periodAt = (time: number): string => periodOf(firstIdAt("evt", time));
  const old = between(period, from, periodAt(now - coldAfterMs));
  const due = await db
    .select({ itemId, period })
    .from(eventBundles)
    .where(and(eq(eventBundles.workspaceId, workspaceId), old, isNull(cold)))
    .orderBy(asc(period))
    .limit(bundlesPerStep);
  if (due.length === 0) return { from, more: false };

  const itemIds = due.map((one) => one.itemId);
  const ended = await db
    .select()
    .from(eventBundles)
    .where(and(among(itemId, itemIds), lte(period, periodAt(now - dayMs)), isNull(cold)))
    .orderBy(asc(itemId), asc(period));
  const swaps = await pLimit(callsPerSandbox).map(
    Map.groupBy(ended, (one) => one.itemId).values(),
    (bundles) => storeCold(env, db, bundles),
  );
  await commitAll(db, swaps.flat());
  return { from: due.at(-1)?.period ?? from, more: due.length === bundlesPerStep };
}

/** Which of these blobs' names a bundle has. */
export async function sparedBundles(db: Database, names: string[]): Promise<string[]> {
  const { itemId, cold } = eventBundles;
  const ids = names
    .filter((name) => name.includes(`.${blobPrefix}`))
    .map((name) => name.split(".")[0] ?? "");
  if (ids.length === 0) return [];

  const rows = await db.select({ itemId, cold }).from(eventBundles).where(among(itemId, ids));
  return rows.map((row) => `${row.itemId}.${blobPrefix}${row.cold}`);
}
