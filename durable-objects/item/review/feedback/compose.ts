import type { FeedbackRow } from "../../../../adapters/review/feedback/tables.ts";
import {
  type Decision,
  isRetired,
  type QuietProblem,
} from "../../../../core/review/feedback/feedback.ts";
import { barOnWork, concernedBy } from "../../../../core/review/feedback/policy.ts";
import { selectPrivate } from "../../../../core/review/feedback/private.ts";
import { type Found, isStranded } from "../../../../core/review/feedback/problems.ts";
import type { Words } from "../../../../core/review/feedback/wording.ts";
import { announceProposals } from "./approval.ts";
import type { Plan } from "./plan.ts";
import { publish } from "./publish.ts";
import { askAboutQuotes, retireOffPractices } from "./retired.ts";
import { blankPiece, footingOf, newPieces, placeOf } from "./rows.ts";

function refresh(plan: Plan, found: Found<FeedbackRow> & { piece: FeedbackRow }): void {
  const { observation, problem, piece } = found;
  const newest = { observationId: observation.id, problem: problem.identity };
  const first = piece.basis.slice(0, 1).filter((one) => one.observationId !== observation.id);
  const { placement, ...place } = placeOf(plan, found);
  plan.pieces.change(piece, {
    ...footingOf(observation),
    ...place,
    basis: [...first, newest],
    fixedAt: null,
    // One that is in an action, or out, stays where it is. The check at sending moves the former.
    ...(piece.status !== "delivered" && piece.status !== "queued" && { placement }),
    ...(isRetired(piece) && { reason: null }),
    ...(isStranded(piece) && { status: "queued", reason: null }),
  });
}

function composeOnWork(plan: Plan, words: Record<string, Words>, partial: boolean): Decision {
  const { pieces, selection, situation } = plan;
  const { step, policy } = pieces;
  const { state } = step;
  const fresh = newPieces(plan, words);

  for (const { piece } of selection.say) if (piece) pieces.withhold(piece, "superseded");
  for (const { piece, reason } of selection.drop) pieces.withhold(piece, reason);
  for (const found of selection.keep) refresh(plan, found);
  for (const piece of selection.fixed) pieces.change(piece, { fixedAt: step.now });
  for (const piece of selection.retired) pieces.change(piece, { reason: "practice_changed" });
  retireOffPractices(pieces);
  askAboutQuotes(pieces);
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
  // A practice with no answer is news too, for a summary that would otherwise read as clean.
  const missed = plan.review.practices.some(
    ({ practice, status }) =>
      status === "withheld" && !barOnWork(policy, { practice, developer: null }, situation.work),
  );
  if (heard.length > 0 || missed) {
    Object.assign(state, { partial, seen: null });
    publish(pieces);
  }

  const reason = fresh.length > 0 ? null : (selection.quiet[0]?.reason ?? "nothing_to_say");
  return { destination: "on_work", pieces: fresh.length, reason };
}

function composePrivately(plan: Plan): Decision[] {
  const { pieces: chosen, reason } = selectPrivate(plan.situation, plan.told);
  const deliveredAt = plan.pieces.step.now;
  plan.pieces.add(
    chosen.map(({ observation, topic, ...piece }) => ({
      ...blankPiece(plan, observation),
      ...piece,
      problem: topic,
      deliveredAt,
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
