import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { DeliveryOutcome } from "../../../core/forges/webhooks.ts";
import { connections } from "../connections/tables.ts";
import { workspaceColumn } from "../workspaces/tables.ts";

/** Each connection's newest webhooks, for a person to look at. Nothing depends on these rows. */
export const deliveries = sqliteTable(
  "deliveries",
  {
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    connectionId: text()
      .notNull()
      .references(() => connections.id, { onDelete: "cascade" }),
    /** The forge's own id of the delivery. */
    forgeId: text(),
    name: text().notNull(),
    repository: text(),
    outcome: text().$type<DeliveryOutcome>().notNull(),
    itemIds: text({ mode: "json" }).$type<string[]>().notNull(),
    receivedAt: integer().notNull(),
  },
  (table) => [index("deliveries_listing").on(table.connectionId, table.id)],
);
export type DeliveryRow = typeof deliveries.$inferSelect;
