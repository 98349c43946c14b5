import type { Delivery, ProblemState, QuietReason } from "./feedback.ts";

export interface Corrections {
  fixedAt: number | null;
  resolvedAt: number | null;
  disputedAt: number | null;
  retractedAt: number | null;
  status: Delivery;
  reason: string | null;
}

/** Its note is out, and the practice that made it is off, or was edited and no longer names it. */
export function isRetired({ status, reason }: Corrections): boolean {
  return status === "delivered" && (reason === "practice_off" || reason === "practice_changed");
}

/** Each can be undone without losing the others, so they are kept apart and the strongest shows. */
export function stateOf(piece: Corrections): ProblemState {
  if (piece.retractedAt !== null) return "retracted";
  if (piece.disputedAt !== null) return "disputed";
  if (piece.fixedAt !== null) return "fixed";
  if (isRetired(piece)) return "retired";
  return piece.resolvedAt === null ? "open" : "resolved";
}

/** Why a piece that has not gone out yet no longer should. */
export function correctionOf(piece: Corrections): QuietReason | null {
  const state = stateOf(piece);
  if (state === "open" || state === "retired") return null;
  return state === "retracted" ? "marked_incorrect" : state;
}
