import type { ProblemState, QuietReason } from "./feedback.ts";

export interface Corrections {
  fixedAt: number | null;
  resolvedAt: number | null;
  disputedAt: number | null;
  retractedAt: number | null;
}

/** Each can be undone without losing the others, so they are kept apart and the strongest shows. */
export function stateOf(piece: Corrections): ProblemState {
  if (piece.retractedAt !== null) return "retracted";
  if (piece.disputedAt !== null) return "disputed";
  if (piece.fixedAt !== null) return "fixed";
  return piece.resolvedAt === null ? "open" : "resolved";
}

/** Why a piece that has not gone out yet no longer should. */
export function correctionOf(piece: Corrections): QuietReason | null {
  const state = stateOf(piece);
  if (state === "open") return null;
  return state === "retracted" ? "marked_incorrect" : state;
}
