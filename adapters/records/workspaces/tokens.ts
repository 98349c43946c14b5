import { sha256 } from "../../../core/digests/digest.ts";
import { newId, newSecret } from "../../platform/ids.ts";
import type { Token } from "./tables.ts";

type TokenOrder = Pick<Token, "workspaceId" | "kind" | "name" | "createdAt" | "expiresAt"> &
  Partial<Pick<Token, "memberId" | "projectId" | "attemptId">>;

/** A new token's secret, to be shown once, and the row that stores only its hash. */
export function mintToken(order: TokenOrder): { secret: string; row: Token } {
  const secret = newSecret(order.kind);
  const unset = { memberId: null, projectId: null, attemptId: null, revokedAt: null };
  return { secret, row: { ...unset, ...order, id: newId("tok"), hash: sha256(secret) } };
}
