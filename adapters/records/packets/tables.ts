import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Handoff } from "../../../core/packets/handoff.ts";
import { requirementColumn } from "../requirements/tables.ts";
import { workspaceColumn } from "../workspaces/tables.ts";

export const handoffs = sqliteTable(
  "handoffs",
  {
    id: text().primaryKey(),
    workspaceId: workspaceColumn(),
    requirementId: requirementColumn(),
    payload: text({ mode: "json" }).$type<Handoff>().notNull(),
    createdBy: text().notNull(),
    createdAt: integer().notNull(),
  },
  (table) => [
    index("handoffs_listing").on(table.requirementId, table.id),
    index("handoffs_workspace").on(table.workspaceId),
  ],
);
