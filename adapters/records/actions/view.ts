import type { ActionView } from "../../../core/actions/view.ts";
import { iso } from "../../../core/api/shapes.ts";
import type { ActionRow } from "./tables.ts";

export function viewAction(row: ActionRow): ActionView {
  const { id, key, status, reason, detail, projectId, itemId, sends } = row;
  return {
    id,
    key,
    type: row.order.type,
    status,
    reason,
    detail,
    projectId,
    itemId,
    sends,
    copies: Object.values(row.copies),
    createdAt: iso(row.createdAt),
    nextAt: iso(row.nextAt),
    settledAt: iso(row.settledAt),
  };
}
