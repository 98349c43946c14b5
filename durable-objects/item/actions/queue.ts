import { storeAction } from "../../../adapters/records/actions/store.ts";
import type { ActionRequest } from "../../../core/actions/action.ts";
import type { Turn } from "../shell/kind.ts";

/** Puts an action in the outbox, in the turn's own batch. Returns its id, if its key is new. */
export function queueAction(turn: Turn<unknown>, request: ActionRequest): string {
  const source = { workspaceId: turn.item.workspaceId, now: turn.now, item: turn.item };
  const { id, lane, statements } = storeAction(turn.db, source, request);
  turn.write(...statements);
  turn.tell(lane, { id, name: "action_queued", data: null });
  return id;
}
