import { and, inArray } from "drizzle-orm";
import * as z from "zod";
import { occasions } from "../../../../adapters/forges/tables.ts";
import {
  among,
  type Database,
  equalIfGiven,
  readPage,
} from "../../../../adapters/platform/database.ts";
import { type ItemEventRow, itemEvents } from "../../../../adapters/platform/tables.ts";
import { occasionReasons } from "../../../../core/forges/record.ts";
import { actor, authors } from "../../../../core/platform/access.ts";
import { iso, pageOf, pageQuery, timestamp } from "../../../../core/platform/api/shapes.ts";
import { operation } from "../../../platform/operation.ts";
import { listedKinds, ownedBy } from "./reach.ts";

export const eventView = z
  .object({
    id: z.string(),
    itemId: z.string(),
    itemKind: z.string(),
    sequence: z.int(),
    name: z.string(),
    data: z.unknown(),
    actor: actor.nullable(),
    status: z
      .enum(["waiting", "reviewed", "withheld"])
      .nullable()
      .describe("Null for an event that is no occasion for a review."),
    reason: z.string().nullable(),
    explanation: z.string().nullable(),
    reviewId: z.string().nullable(),
    createdAt: timestamp,
  })
  .meta({ id: "Event" });

/** Events with what became of each. */
export async function viewEvents(
  db: Database,
  events: ItemEventRow[],
): Promise<z.infer<typeof eventView>[]> {
  const { id, status, reason, reviewId } = occasions;
  const ids = events.map((event) => event.id);
  const fates = await db
    .select({ id, status, reason, reviewId })
    .from(occasions)
    .where(among(id, ids));
  const byEvent = new Map(fates.map((fate) => [fate.id, fate]));

  return events.map(({ workspaceId, deliveryId, createdAt, ...event }) => {
    const fate = byEvent.get(event.id) ?? { status: null, reason: null, reviewId: null };
    const explanation = fate.reason && occasionReasons[fate.reason];
    return { ...event, ...fate, explanation, createdAt: iso(createdAt) };
  });
}

export const listEvents = operation({
  name: "listEvents",
  method: "GET",
  path: "/events",
  summary: "List items' events, newest first, with what became of each",
  access: authors,
  query: pageQuery.extend({ item: z.string().optional() }),
  reply: pageOf(eventView),
  async run({ db, workspace, query }) {
    const where = and(
      ownedBy(itemEvents.workspaceId, workspace.id, query.item),
      equalIfGiven(itemEvents.itemId, query.item),
      inArray(itemEvents.itemKind, listedKinds),
    );
    const page = await readPage(
      db,
      itemEvents,
      { where, by: [query.item ? "sequence" : "id"] },
      query,
    );
    return { data: await viewEvents(db, page.data), next: page.next };
  },
});
