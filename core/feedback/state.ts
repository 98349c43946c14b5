import type { ProblemState } from "./feedback.ts";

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
