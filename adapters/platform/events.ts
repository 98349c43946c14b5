import { and, desc, eq, isNotNull, lt, lte, not, type SQL, sql } from "drizzle-orm";
import { type Page, type PageQuery, writeCursor } from "../../core/platform/api/shapes.ts";
import { type Line, readCold } from "./bundles.ts";
import {
  among,
  type Database,
  insertRows,
  ownedBy,
  type Reading,
  read,
  reading,
  type Statement,
  type Stores,
} from "./database.ts";
import { newestFirst, periodOf } from "./ids.ts";
import { eventBundles, type ItemEventRow, itemEvents } from "./tables.ts";

// Work and commits append their events to a bundle: one row for an item's events of one period.
// Readers look at rows and bundles in one batch.

/** An object can hold this many deliveries in memory. Later ones are rows, which an index finds. */
export const firstEvents = 200;
const eventsPerBundle = 100;
const bundledCharactersAtMost = 2000;

function lineOf({ id, sequence, deliveryId, name, data, actor, createdAt }: ItemEventRow): string {
  return JSON.stringify([id, sequence, deliveryId, name, data, actor, createdAt] satisfies Line);
}

function eventOf(
  { workspaceId, itemId, itemKind }: Pick<ItemEventRow, "workspaceId" | "itemId" | "itemKind">,
  [id, sequence, deliveryId, name, data, actor, createdAt]: Line,
): ItemEventRow {
  return { id, workspaceId, itemId, itemKind, sequence, deliveryId, name, data, actor, createdAt };
}

function fitsBundle(event: ItemEventRow): boolean {
  return event.sequence <= firstEvents && lineOf(event).length <= bundledCharactersAtMost;
}

function bundleOf({ workspaceId, itemId, itemKind, id, sequence }: ItemEventRow) {
  const part = Math.floor(sequence / eventsPerBundle);
  return { workspaceId, itemId, itemKind, period: periodOf(id), part };
}

export function storeEvents(db: Database, events: ItemEventRow[], bundle: boolean): Statement[] {
  const { bundled = [], alone = [] } = Object.groupBy(events, (event) =>
    bundle && fitsBundle(event) ? "bundled" : "alone",
  );
  const groups = Map.groupBy(bundled, (event) => JSON.stringify(bundleOf(event)));
  const appends = Array.from(groups.values(), (group) =>
    db
      .insert(eventBundles)
      .values({ ...bundleOf(group[0] as ItemEventRow), events: group.map(lineOf).join() })
      .onConflictDoUpdate({
        target: [eventBundles.itemId, eventBundles.period, eventBundles.part],
        set: { events: sql`${eventBundles.events} || ',' || excluded.events` },
      }),
  );
  return [...insertRows(db, itemEvents, alone), ...appends];
}

const eachBundled = sql`${eventBundles}, json_each('[' || ${eventBundles.events} || ']') as event`;
const bundledField = {
  id: sql`event.value ->> 0`,
  sequence: sql`event.value ->> 1`,
  deliveryId: sql<string | null>`event.value ->> 2`,
  name: sql`coalesce(event.value ->> 3, '')`,
};

/** The deliveries that an item has taken: those `among` some, or else those of its first events. */
export function deliveriesReading(
  { env, db }: Stores,
  itemId: string,
  asked?: string[],
): Reading<Set<string | null>> {
  const { workspaceId, cold } = eventBundles;
  const inRows = asked
    ? among(itemEvents.deliveryId, asked)
    : lte(itemEvents.sequence, firstEvents);
  const queries = [
    db
      .select({ deliveryId: itemEvents.deliveryId })
      .from(itemEvents)
      .where(and(eq(itemEvents.itemId, itemId), inRows)),
    db
      .select({ deliveryId: bundledField.deliveryId })
      .from(eachBundled)
      .where(and(eq(eventBundles.itemId, itemId), asked && among(bundledField.deliveryId, asked))),
    db
      .select({ workspaceId, itemId: eventBundles.itemId, cold })
      .from(eventBundles)
      .where(and(eq(eventBundles.itemId, itemId), isNotNull(cold))),
  ] as const;
  return reading(queries, async ([rows, lines, bundles]) => {
    const old = Array.from(
      (await readCold(env, bundles)).values(),
      ([, , deliveryId]) => deliveryId,
    );
    return new Set([...[...rows, ...lines].map((row) => row.deliveryId), ...old]);
  });
}

/** Which of these deliveries the item has already taken. */
export function knownDeliveries(
  stores: Stores,
  itemId: string,
  deliveryIds: string[],
): Promise<Set<string | null>> {
  return read(stores.db, deliveriesReading(stores, itemId, deliveryIds));
}

/** The periods that a page can reach, so that only their bundles are sorted. */
function periodsOfPage(db: Database, owned: SQL | undefined, before: string, limit: number): SQL {
  const { period } = eventBundles;
  const newest = periodOf(before) || before;
  const oldest = db
    .select({ period: sql`${period}` })
    .from(eachBundled)
    .where(and(owned, lt(period, newest)))
    .orderBy(desc(period))
    .limit(1)
    .offset(limit);
  return sql`${lte(period, newest)} and ${period} >= coalesce(${oldest}, '')`;
}

/** One item's events, or those of a workspace's items of some kinds, newest first and less some names. */
export async function readEvents(
  { env, db }: Stores,
  workspaceId: string,
  { kinds, except }: { kinds: readonly string[]; except: string[] },
  { item, cursor, limit }: PageQuery & { item?: string },
): Promise<Page<ItemEventRow>> {
  const by = item ? "sequence" : "id";
  const before = cursor?.[0];
  const ownedIn = (table: typeof itemEvents | typeof eventBundles): SQL | undefined =>
    and(
      ownedBy(table.workspaceId, workspaceId, item),
      item === undefined ? undefined : eq(table.itemId, item),
      among(table.itemKind, kinds),
      not(among("name" in table ? table.name : bundledField.name, except)),
    );
  const earlier = (column: SQL): SQL | undefined =>
    before === undefined ? undefined : sql`${column} < ${before}`;
  const periods = periodsOfPage(db, ownedIn(eventBundles), String(before ?? "~"), limit);

  const [rows, lines] = await db.batch([
    db
      .select()
      .from(itemEvents)
      .where(and(ownedIn(itemEvents), earlier(sql`${itemEvents[by]}`)))
      .orderBy(desc(itemEvents[by]))
      .limit(limit + 1),
    db
      .select({
        itemId: sql<string>`${eventBundles.itemId}`,
        itemKind: sql<string>`${eventBundles.itemKind}`,
        cold: sql<string | null>`${eventBundles.cold}`,
        line: sql<string>`event.value`,
      })
      .from(eachBundled)
      .where(and(ownedIn(eventBundles), item ? undefined : periods, earlier(bundledField[by])))
      .orderBy(desc(bundledField[by]))
      .limit(limit + 1),
  ]);

  const bundled = lines.map(({ line, ...bundle }) => {
    const found: Line = JSON.parse(line);
    return { ...bundle, workspaceId, id: found[0], sequence: found[1], line: found };
  });
  const all = [...rows, ...bundled].sort(item ? (a, b) => b.sequence - a.sequence : newestFirst);
  const last = all.length > limit ? all[limit - 1] : undefined;
  const page = all.slice(0, limit);

  const thawed = await readCold(
    env,
    bundled.filter((one) => one.cold && page.includes(one)),
  );
  const data = page.flatMap((one): ItemEventRow | [] => {
    if (!("line" in one)) return one;
    const line = one.cold ? thawed.get(one.id) : one.line;
    return line ? eventOf(one, line) : [];
  });
  return { data, next: last ? writeCursor([last[by]]) : null };
}
