import { and, eq, type SQL, sql } from "drizzle-orm";
import { workKind } from "../../core/forges/record.ts";
import type { Refusal } from "../../core/platform/api/refusal.ts";
import type { Page, PageQuery } from "../../core/platform/api/shapes.ts";
import { unlistedEvents } from "../platform/bundles.ts";
import {
  among,
  type Database,
  equalIfGiven,
  ownedBy,
  readPage,
  type Stores,
} from "../platform/database.ts";
import { readEvents } from "../platform/events.ts";
import { findItem, whyMissing } from "../platform/items.ts";
import { type ItemEventRow, type ItemRow, items, type Workspace } from "../platform/tables.ts";
import { occasions } from "./tables.ts";

/** The kinds that members see as items. The rest are private, like a conversation, or machinery. */
export const listedKinds = [...workKind.options, "commit", "requirement", "scan"] as const;

export async function reachItem(
  { db, workspace }: { db: Database; workspace: Workspace },
  id: string,
): Promise<ItemRow | Refusal> {
  const item = await findItem(db, workspace.id, id);
  const listed = item && listedKinds.some((kind) => kind === item.kind);
  return listed ? item : whyMissing(db, workspace.id, "item", id);
}

function ofKind(kind: string | undefined): SQL {
  if (kind && kind !== "work") return eq(items.kind, kind);
  return sql`+${items.kind} in ${kind ? workKind.options : listedKinds}`;
}

export function pageOfItems(
  db: Database,
  workspaceId: string,
  query: PageQuery & { kind?: string; projectId?: string; ids?: string[] },
): Promise<Page<ItemRow>> {
  const { kind, projectId, ids } = query;
  const where = and(
    ownedBy(items.workspaceId, workspaceId, ids?.[0] ?? projectId),
    ids && among(items.id, ids),
    equalIfGiven(items.projectId, projectId),
    ofKind(kind),
    // A commit has no title until something has happened to it.
    sql`(+${items.kind} != 'commit' or ${items.title} is not null)`,
  );
  return readPage(db, items, { where, by: ["createdAt", "id"] }, query);
}

export function pageOfEvents(
  stores: Stores,
  workspaceId: string,
  query: PageQuery & { item?: string },
): Promise<Page<ItemEventRow>> {
  return readEvents(stores, workspaceId, { kinds: listedKinds, except: unlistedEvents }, query);
}

/** Whether an occasion's row is that of one of these events. Name their items too, for the index. */
export function standsFor(eventIds: string[]): SQL {
  const repeated = sql`select 1 from json_each(${occasions.repeats}) as later where ${among(sql`later.value`, eventIds)}`;
  return sql`(${among(occasions.id, eventIds)} or exists (${repeated}))`;
}

type Fate = Pick<typeof occasions.$inferSelect, "status" | "reason" | "reviewId">;

/** What became of each event that was an occasion for a review, by the event's id. */
export async function fatesOf(db: Database, events: ItemEventRow[]): Promise<Map<string, Fate>> {
  const { id, repeats, status, reason, reviewId } = occasions;
  const ids = events.map((event) => event.id);
  const itemIds = [...new Set(events.map(({ itemId }) => itemId))];
  const rows = await db
    .select({ id, repeats, status, reason, reviewId })
    .from(occasions)
    .where(and(among(occasions.itemId, itemIds), standsFor(ids)));
  return new Map(
    rows.flatMap(({ id, repeats, ...fate }) => [id, ...(repeats ?? [])].map((one) => [one, fate])),
  );
}
