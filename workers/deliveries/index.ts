import { eq } from "drizzle-orm";
import * as z from "zod";
import { deliveries } from "../../adapters/records/deliveries/tables.ts";
import { readPage } from "../../adapters/records/paging.ts";
import { mapPage, pageOf, pageQuery } from "../../core/api/page.ts";
import { isRefusal } from "../../core/api/refusal.ts";
import { iso, timestamp } from "../../core/api/shapes.ts";
import { deliveryOutcome } from "../../core/forges/webhooks.ts";
import { admins } from "../../core/workspaces/access.ts";
import { operation, type Subject } from "../api/operation.ts";
import { reachConnection } from "../connections/view.ts";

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
