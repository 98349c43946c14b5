import { type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { findItem } from "../../../../adapters/platform/items.ts";
import type { ItemRow } from "../../../../adapters/platform/tables.ts";
import { whyMissing } from "../../../../adapters/platform/tombstones.ts";
import { workKind } from "../../../../core/forges/record.ts";
import type { Refusal } from "../../../../core/platform/api/refusal.ts";
import type { Scope } from "../../../platform/operation.ts";

/** The kinds that members see as items. The rest are private, like a conversation, or machinery. */
export const listedKinds = [...workKind.options, "commit", "requirement", "scan"] as const;

export async function reachItem({ db, workspace }: Scope, id: string): Promise<ItemRow | Refusal> {
  const item = await findItem(db, workspace.id, id);
  const listed = item && listedKinds.some((kind) => kind === item.kind);
  return listed ? item : whyMissing(db, workspace.id, "item", id);
}

/**
 * The workspace's rows. When a narrower filter is given too, the unary plus keeps SQLite off the
 * workspace's index, which would give the order for free and then read every row of it.
 */
export function ownedBy(column: SQLiteColumn, workspaceId: string, narrower?: string): SQL {
  return sql`${sql.raw(narrower === undefined ? "" : "+")}${column} = ${workspaceId}`;
}
