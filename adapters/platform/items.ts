import { and, asc, eq, isNull, lte } from "drizzle-orm";
import { notFound, type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import { iso } from "../../core/platform/api/shapes.ts";
import { type ItemAddress, itemIdOf, type ReceivedEvent } from "../../core/platform/item.ts";
import type { Env } from "./bindings.ts";
import { type Database, findOwned, readAll, reading, type Stores } from "./database.ts";
import { deliveriesReading } from "./events.ts";
import { newId } from "./ids.ts";
import { describeError, logFailure } from "./log.ts";
import { deadLetters, type ItemRow, items, tombstones, workspaces } from "./tables.ts";

export function findItem(
  db: Database,
  workspaceId: string,
  id: string,
): Promise<ItemRow | undefined> {
  return findOwned(db, items, workspaceId, id);
}

/** An item's row before its first step. */
export function emptyItem(address: ItemAddress, now: number): ItemRow {
  return {
    ...address,
    id: itemIdOf(address),
    title: null,
    url: null,
    revision: 0,
    sequence: 0,
    state: null,
    outbox: [],
    dueAt: null,
    createdAt: now,
    updatedAt: now,
  };
}

/** An item's row, and every delivery that it has taken while they are few. */
export async function openItem(
  { env, db }: Stores,
  address: ItemAddress,
): Promise<{ row: ItemRow; deliveries: Set<string | null> }> {
  const id = itemIdOf(address);
  const own = and(eq(items.id, id), eq(items.workspaceId, address.workspaceId));
  const [[row], deliveries] = await readAll(
    db,
    reading([db.select().from(items).where(own)], ([rows]) => rows),
    deliveriesReading({ env, db }, id),
  );
  return { row: row ?? emptyItem(address, Date.now()), deliveries };
}

export type FoundItem = ItemAddress & { id: string };

/** The longest overdue first, in every workspace that is open. */
export function itemsDueBy(db: Database, dueAt: number, limit: number): Promise<FoundItem[]> {
  const { id, workspaceId, projectId, kind, key } = items;
  return db
    .select({ id, workspaceId, projectId, kind, key })
    .from(items)
    .innerJoin(workspaces, eq(workspaces.id, workspaceId))
    .where(and(lte(items.dueAt, dueAt), isNull(workspaces.deletedAt)))
    .orderBy(asc(items.dueAt))
    .limit(limit);
}

export function addressOf({ workspaceId, projectId, kind, key }: ItemAddress): ItemAddress {
  return { workspaceId, projectId, kind, key };
}

export async function storeDeadLetter(
  db: Database,
  address: ItemAddress,
  event: ReceivedEvent,
  cause: unknown,
): Promise<void> {
  const { workspaceId, kind } = address;
  await db.insert(deadLetters).values({
    id: newId("dlt"),
    workspaceId,
    address,
    event,
    error: describeError(cause),
    createdAt: Date.now(),
  });
  logFailure("item.dead_letter", cause, { workspaceId, kind });
}

const lookEveryMs = 10;
/** Past this, an object stops waiting for another, which may have been evicted. */
const patienceMs = 500;
const rowsPerStatement = 200;

// Written out, since intake is the one path where building a query shows in the measurements.
const insertItems = `
  insert into items (id, workspace_id, project_id, kind, key, due_at, created_at, updated_at)
  select value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, ?2, ?2, ?2
  from json_each(?1) where true on conflict do nothing returning id`;

/** When each of the items that were not there yet was made, by its id. */
async function insert(env: Env, addresses: ItemAddress[]): Promise<Map<string, number>> {
  const rows = addresses.map((address) => {
    const { workspaceId, projectId, kind, key } = address;
    return [itemIdOf(address), workspaceId, projectId, kind, key];
  });
  const now = Date.now();
  const made = env.RECORDS.prepare(insertItems).bind(JSON.stringify(rows), now);
  return new Map((await made.raw<[string]>()).map(([id]) => [id, now]));
}

/**
 * Items that arrive in one isolate while a write is in flight share the next. Objects share only
 * this plain data: a promise belongs to the object that made it, and dies with it.
 */
interface Group {
  addresses: ItemAddress[];
  state: "gathering" | "writing" | "stored" | "failed";
  made?: Map<string, number>;
}

let gathering: Group | undefined;
let writing: Group | undefined;

async function write(env: Env, group: Group): Promise<void> {
  group.state = "writing";
  writing = group;
  group.made = await insert(env, group.addresses).catch(() => undefined);
  group.state = group.made ? "stored" : "failed";
}

/**
 * Makes a new item findable by the sweep and by erasure, before its first event is acknowledged.
 * It gives the row if it made one.
 */
export async function registerItem(env: Env, address: ItemAddress): Promise<ItemRow | undefined> {
  if (gathering?.state !== "gathering" || gathering.addresses.length === rowsPerStatement) {
    gathering = { addresses: [], state: "gathering" };
  }
  const group = gathering;
  group.addresses.push(address);

  const patienceEndsAt = Date.now() + patienceMs;
  while (group.state === "gathering" || group.state === "writing") {
    const impatient = Date.now() >= patienceEndsAt;
    if (group.state === "writing" && impatient) break;

    const mayWrite = group.state === "gathering" && (impatient || writing?.state !== "writing");
    await (mayWrite ? write(env, group) : scheduler.wait(lookEveryMs));
  }
  const madeAt = (group.made ?? (await insert(env, [address]))).get(itemIdOf(address));
  return madeAt === undefined ? undefined : { ...emptyItem(address, madeAt), dueAt: madeAt };
}

const causes = { retention: "its time ran out", erasure: "a person's data was erased" };

/** The refusal for a record that is not there: why it is gone, if it ever was. */
export async function whyMissing(
  db: Database,
  workspaceId: string,
  thing: string,
  id: string,
): Promise<Refusal> {
  const named = and(eq(tombstones.workspaceId, workspaceId), eq(tombstones.id, id));
  const stone = await db.select().from(tombstones).where(named).get();
  if (!stone) return notFound(thing, id);

  const { reason } = stone;
  const removedAt = iso(stone.removedAt);
  const detail = `This ${thing} was removed on ${removedAt.slice(0, 10)}: ${causes[reason]}.`;
  return refuse("gone", `removed_by_${reason}`, detail, { removedAt });
}
