import * as z from "zod";
import type { Citation } from "../examine/observation.ts";

export const destination = z.enum(["on_work", "practice_page", "conversation"]);
export type Destination = z.infer<typeof destination>;

/** How far a piece has got. Private feedback is `delivered` as soon as it is composed. */
export const delivery = z.enum([
  "awaiting_approval",
  "rejected",
  "queued",
  "delivered",
  "failed",
  "withheld",
]);
export type Delivery = z.infer<typeof delivery>;

/** What has become of the problem that a piece is about. */
export const problemState = z.enum([
  "open",
  "fixed",
  "resolved",
  "retired",
  "disputed",
  "retracted",
]);
export type ProblemState = z.infer<typeof problemState>;

/** "We chose not to say": why a problem, a piece or a whole destination stayed quiet. */
export const quietReasons = {
  nothing_to_say: "The review found nothing to say here.",
  silent_review: "A backfill or a preview gives no feedback.",
  no_place_on_work: "This work has no place on a forge where Assay comments.",
  no_developer: "The observations concern nobody in particular.",
  mode_off: "Feedback is off for the practice.",
  practice_off: "The practice was turned off or removed.",
  out_of_scope: "The project or the developer is outside the review scope.",
  developer_preference: "The developer asked for no feedback on their work.",
  draft: "A draft gets private feedback only.",
  closed: "Closed work gets private feedback only.",
  head_moved: "The work had moved on from the commit that was reviewed.",
  trivial: "Trivial problems are counted, and get no note.",
  note_limit: "Worse problems took the five notes. This one is counted and linked.",
  repeated: "It repeats another problem, whose note names this place too.",
  already_said: "It was said by an earlier review.",
  resolved: "A person resolved its note.",
  disputed: "A person disputed it.",
  rejected: "An admin turned the feedback down.",
  marked_incorrect: "An admin marked its observation incorrect.",
  standing_exception: "An admin made it a standing exception.",
  fixed: "It was fixed before the feedback went out.",
  superseded: "A newer review replaced this feedback.",
  not_composed: "Composition ended before it reached a decision.",
} as const;
export type QuietReason = keyof typeof quietReasons;
const quietReason = z.enum(Object.keys(quietReasons) as [QuietReason, ...QuietReason[]]);

/** Why composition ended short. After the first two, plain wording goes out. */
export const compositionStop = z.enum(["composer_failed", "step_limit", "composition_unconfirmed"]);
export type CompositionStop = z.infer<typeof compositionStop>;

export const basisEntry = z.object({
  observationId: z.string(),
  /** The identity of one of its problems, or null for the observation as a whole. */
  problem: z.string().nullable(),
});
export type BasisEntry = z.infer<typeof basisEntry>;

/** What earlier reviews had said on the same work, as the composition read it. */
export const publicationContext = z.array(
  z.object({ feedbackId: z.string(), status: delivery, state: problemState }),
);
export type PublicationContext = z.infer<typeof publicationContext>;

export const decision = z.object({
  destination,
  pieces: z.int().describe("New pieces of feedback."),
  reason: quietReason.nullable().describe("Why there are none."),
});
export type Decision = z.infer<typeof decision>;

export const quietProblem = z.object({
  practice: z.string(),
  problem: z.string(),
  reason: quietReason,
});
export type QuietProblem = z.infer<typeof quietProblem>;

/** Where a problem is, without its quote. */
export interface Location extends Omit<Citation, "quote"> {
  /** Tells whether the lines are still those that a suggestion was written for. */
  quoteDigest?: string;
  /** The other places that its note speaks for, each with the identity of the problem there. */
  repeats?: (Pick<Citation, "path" | "startLine" | "endLine"> & { identity: string })[];
}

/** What an admin makes of a dispute: the note was wrong, or it stands. */
export const ruling = z.enum(["upheld", "rejected"]);
export type Ruling = z.infer<typeof ruling>;

export interface Corrections {
  fixedAt: number | null;
  resolvedAt: number | null;
  disputedAt: number | null;
  ruling?: Ruling | null;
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
