import { and, eq } from "drizzle-orm";
import { iso } from "../../../core/api/shapes.ts";
import type { TurnView } from "../../../core/conversations/view.ts";
import type { Database } from "../database.ts";
import { conversationTurns, type TurnRow } from "./tables.ts";

export function findTurn(
  db: Database,
  conversationId: string,
  id: string,
): Promise<TurnRow | undefined> {
  return db
    .select()
    .from(conversationTurns)
    .where(and(eq(conversationTurns.id, id), eq(conversationTurns.conversationId, conversationId)))
    .get();
}

export function viewTurn({ workspaceId: _workspaceId, ...turn }: TurnRow): TurnView {
  return { ...turn, createdAt: iso(turn.createdAt), endedAt: iso(turn.endedAt) };
}
