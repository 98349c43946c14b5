import * as z from "zod";
import { fatesOf, pageOfEvents } from "../../../../adapters/forges/items.ts";
import type { Database } from "../../../../adapters/platform/database.ts";
import type { ItemEventRow } from "../../../../adapters/platform/tables.ts";
import { occasionReasons } from "../../../../core/forges/record.ts";
import { actor, authors } from "../../../../core/platform/access.ts";
import { iso, pageOf, pageQuery, timestamp } from "../../../../core/platform/api/shapes.ts";
import { operation } from "../../../platform/operation.ts";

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
  const byEvent = await fatesOf(db, events);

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
    const page = await pageOfEvents(db, workspace.id, query);
    return { data: await viewEvents(db, page.data), next: page.next };
  },
});
