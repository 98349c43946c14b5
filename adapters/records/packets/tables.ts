import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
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

/** Which requirements have a blob of the `context` shelf attached. Retention spares those blobs. */
export const attachedContexts = sqliteTable(
  "attached_contexts",
  {
    workspaceId: workspaceColumn(),
    requirementId: requirementColumn(),
    digest: text().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.requirementId, table.digest] }),
    index("attached_contexts_digest").on(table.workspaceId, table.digest),
  ],
);
