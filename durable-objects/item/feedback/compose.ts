import { and, eq } from "drizzle-orm";
import { newId } from "../../../adapters/platform/ids.ts";
import { among } from "../../../adapters/records/database.ts";
import { type FeedbackRow, feedback } from "../../../adapters/records/feedback/tables.ts";
import { observationsOf } from "../../../adapters/records/reviews/reviews.ts";
import type { ReviewRow } from "../../../adapters/records/reviews/tables.ts";
import { derivedId, digestOf } from "../../../core/digests/digest.ts";
import type { Draft } from "../../../core/feedback/composer.ts";
import type { Decision, QuietProblem } from "../../../core/feedback/feedback.ts";
import { barOnWork, concernedBy, modeOf, titleOf } from "../../../core/feedback/policy.ts";
import { selectPrivate, topicKey } from "../../../core/feedback/private.ts";
import {
  type Found,
  isStranded,
  type Observed,
  type Selection,
  type Situation,
  selectOnWork,
} from "../../../core/feedback/select.ts";
import { stateOf } from "../../../core/feedback/state.ts";
import { anchorOf, type Words, wordPiece } from "../../../core/feedback/wording.ts";
import { feedbackLimits } from "../../../core/limits/feedback.ts";
import { announceProposals } from "./approval.ts";
import { type Pieces, piecesOf } from "./pieces.ts";
import { publish } from "./publish.ts";
import type { FeedbackTurn } from "./state.ts";

/** Sources that a push leaves as they are. */
const apartFromCode = new Set(["description", "discussion", "review", "requirement"]);

/** All that a composition reads, and what it would say. Nothing has been written yet. */
export interface Plan {
  review: ReviewRow;
  pieces: Pieces;
  situation: Situation<FeedbackRow>;
  selection: Selection<FeedbackRow>;
  told: Set<string>;
}

export async function planComposition(turn: FeedbackTurn, review: ReviewRow): Promise<Plan> {
  const { db, item, record: work } = turn;
  if (!work) throw new Error("a sealed review's item has no record");

  const { destination, practice, problem } = feedback;
  const personal = among(destination, ["practice_page", "conversation"]);
  const [pieces, observed, earlier] = await Promise.all([
    piecesOf(turn),
    observationsOf(db, review),
    db
      .select({ destination, practice, problem })
      .from(feedback)
      .where(and(eq(feedback.itemId, item.id), personal)),
  ]);
  const { policy, marks, all } = pieces;
  const observations = observed.filter(
    ({ id, outcome }) => outcome === "not_met" || !marks.some((mark) => mark.observationId === id),
  );
  const situation = { policy, work, observations, pieces: all, marks };
  const told = new Set(earlier.map((row) => topicKey(row.destination, row.practice, row.problem)));
  return { review, pieces, situation, selection: selectOnWork(situation), told };
}

function draftId({ observation, problem }: Found<unknown>): string {
  return derivedId("p", observation.id, problem.identity).slice(0, 12);
}

export function draftsOf({ selection, pieces: { policy } }: Plan): Draft[] {
  return selection.say.map((found) => {
    const { observation, problem } = found;
    return {
      id: draftId(found),
      practice: titleOf(policy, observation.practice),
      guidance: policy.practices.get(observation.practice)?.guidance.slice(0, 2000) ?? "",
      message: problem.message,
      suggestion: problem.suggestion,
      quote: problem.citations[0]?.quote.slice(0, feedbackLimits.quoteCharacters) ?? "",
    };
  });
}

function footingOf({ reviewDigest, readFingerprints }: Observed) {
  return { reviewDigest, readDigest: digestOf(readFingerprints) };
}

/** Where a problem is at the reviewed version, and so where its piece goes. */
function placeOf({ review, situation }: Plan, { observation, problem }: Found<unknown>) {
  const [cited] = problem.citations;
  const { quote: _quote, ...location } = cited ?? {
    source: "",
    path: "",
    startLine: 0,
    endLine: 0,
  };
  const onCode = !apartFromCode.has(location.source) || "diff" in observation.readFingerprints;
  const head = situation.work.kind === "pull_request" && onCode ? review.version : null;
  const placement = head && anchorOf(location) ? "note" : "summary";
  return { location: cited ? location : null, head, placement } as const;
}

function blankPiece({ review, pieces: { turn } }: Plan, observation: Observed) {
  const { workspaceId, projectId, itemId } = review;
  const { practice, developerId, developerLogin } = observation;
  return {
    ...{ id: newId("fbk"), workspaceId, projectId, itemId, reviewId: review.id, practice },
    ...{ developerId, developerLogin, ...footingOf(observation), createdAt: turn.now },
    ...{ number: 0, wordedBy: "assay" as const, publicationContext: [] },
    ...{ head: null, location: null, placement: null, reason: null, decidedBy: null },
    ...{ actionId: null, commentId: null, threadId: null, url: null, noteDigest: null },
    ...{ deliveredAt: null, fixedAt: null, resolvedAt: null, disputedAt: null, retractedAt: null },
  };
}

function newPieces(plan: Plan, words: Record<string, Words>): FeedbackRow[] {
  const { policy, all } = plan.pieces;
  const publicationContext = all
    .filter(({ status }) => status !== "withheld")
    .map((piece) => ({ feedbackId: piece.id, status: piece.status, state: stateOf(piece) }));

  return plan.selection.say.map((found, index) => {
    const { observation, problem } = found;
    const worded = words[draftId(found)];
    return {
      ...blankPiece(plan, observation),
      ...wordPiece(titleOf(policy, observation.practice), problem, worded),
      ...placeOf(plan, found),
      ...{ destination: "on_work", problem: problem.identity, severity: problem.severity },
      publicationContext,
      number: (all.at(-1)?.number ?? 0) + index + 1,
      wordedBy: worded ? "model" : "assay",
      basis: [{ observationId: observation.id, problem: problem.identity }],
      status: modeOf(policy, observation.practice) === "automatic" ? "queued" : "awaiting_approval",
    };
  });
}

function refresh(plan: Plan, found: Found<FeedbackRow> & { piece: FeedbackRow }): void {
  const { observation, problem, piece } = found;
  const newest = { observationId: observation.id, problem: problem.identity };
  const first = piece.basis.slice(0, 1).filter((one) => one.observationId !== observation.id);
  const { placement, ...place } = placeOf(plan, found);
  plan.pieces.change(piece, {
    ...{ ...footingOf(observation), ...place, basis: [...first, newest], fixedAt: null },
    // One that is in an action, or out, stays where it is. The check at sending moves the former.
    ...(piece.status !== "delivered" && piece.status !== "queued" && { placement }),
    ...(isStranded(piece) && { status: "queued", reason: null }),
  });
}

function composeOnWork(plan: Plan, words: Record<string, Words>, partial: boolean): Decision {
  const { pieces, selection, situation } = plan;
  const { turn, policy } = pieces;
  const { state } = turn;
  const fresh = newPieces(plan, words);

  for (const { piece } of selection.say) if (piece) pieces.withhold(piece, "superseded");
  for (const { piece, reason } of selection.drop) pieces.withhold(piece, reason);
  for (const found of selection.keep) refresh(plan, found);
  for (const piece of selection.fixed) pieces.change(piece, { fixedAt: turn.now });
  pieces.add(fresh);
  announceProposals(
    pieces,
    fresh.filter(({ status }) => status === "awaiting_approval"),
  );

  const heard = situation.observations.filter(
    (observation) => !barOnWork(policy, concernedBy(observation), situation.work),
  );
  for (const { id, practice } of heard) {
    const count = selection.quiet.filter(
      (one) => one.practice === practice && ["trivial", "note_limit"].includes(one.reason),
    ).length;
    if (count > 0) state.counted[practice] = { observationId: id, count };
    else delete state.counted[practice];
  }
  state.spoken ||= fresh.length > 0;
  if (heard.length > 0) {
    Object.assign(state, { partial, seen: null });
    publish(pieces);
  }

  const reason = fresh.length > 0 ? null : (selection.quiet[0]?.reason ?? "nothing_to_say");
  return { destination: "on_work", pieces: fresh.length, reason };
}

function composePrivately(plan: Plan): Decision[] {
  const { pieces: chosen, reason } = selectPrivate(plan.situation, plan.told);
  const deliveredAt = plan.pieces.turn.now;
  plan.pieces.add(
    chosen.map(({ observation, topic, ...piece }) => ({
      ...{ ...blankPiece(plan, observation), ...piece, problem: topic, deliveredAt },
      status: "delivered",
    })),
  );
  return (["practice_page", "conversation"] as const).map((destination) => {
    const count = chosen.filter((piece) => piece.destination === destination).length;
    return { destination, pieces: count, reason: count > 0 ? null : reason };
  });
}

/** Writes a plan's decision for each destination, in the model's words where it gave some. */
export function carryOutPlan(
  plan: Plan,
  words: Record<string, Words>,
  partial: boolean,
): { decisions: Decision[]; quiet: QuietProblem[] } {
  const privately = composePrivately(plan);
  return {
    decisions: [composeOnWork(plan, words, partial), ...privately],
    quiet: plan.selection.quiet,
  };
}
