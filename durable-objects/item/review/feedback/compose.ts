import { newId } from "../../../../adapters/platform/ids.ts";
import type { FeedbackRow } from "../../../../adapters/review/feedback/tables.ts";
import { digestOf, sameDigest, shortDigest } from "../../../../core/platform/digest.ts";
import {
  type Decision,
  isRetired,
  type QuietProblem,
  stateOf,
} from "../../../../core/review/feedback/feedback.ts";
import {
  barOnWork,
  concernedBy,
  modeOf,
  titleOf,
} from "../../../../core/review/feedback/policy.ts";
import { selectPrivate } from "../../../../core/review/feedback/private.ts";
import {
  type Found,
  isStranded,
  locationOf,
  type Observed,
} from "../../../../core/review/feedback/problems.ts";
import {
  anchorOf,
  spliceBetween,
  type Words,
  wordPiece,
} from "../../../../core/review/feedback/wording.ts";
import { announceProposals } from "./approval.ts";
import { draftId, type Plan } from "./plan.ts";
import { publish } from "./publish.ts";
import { askAboutQuotes, retireOffPractices } from "./retired.ts";

/** Sources that a push leaves as they are. */
const apartFromCode = new Set(["description", "discussion", "review", "requirement"]);

function footingOf({ reviewDigest, readFingerprints }: Observed) {
  return {
    reviewDigest: shortDigest(reviewDigest),
    readDigest: shortDigest(digestOf(readFingerprints)),
  };
}

/** Where a problem is at the reviewed version, and so where its piece goes. */
function placeOf({ review, situation }: Plan, found: Found<unknown>) {
  const { observation } = found;
  const location = locationOf(found);
  const onCode =
    !apartFromCode.has(location?.source ?? "") || "diff" in observation.readFingerprints;
  const head = situation.work.kind === "pull_request" && onCode ? review.version : null;
  return { location, head, placement: head && anchorOf(location) ? "note" : "summary" } as const;
}

function blankPiece({ review, pieces: { step } }: Plan, observation: Observed) {
  const { workspaceId, projectId, itemId } = review;
  const { practice, developerId, developerLogin } = observation;
  return {
    id: newId("fbk"),
    workspaceId,
    projectId,
    itemId,
    reviewId: review.id,
    practice,
    developerId,
    developerLogin,
    reviewDigest: "",
    readDigest: "",
    createdAt: step.now,
    number: 0,
    wordedBy: "assay" as const,
    publicationContext: [],
    noteText: null,
    noteSplice: null,
    head: null,
    location: null,
    placement: null,
    reason: null,
    decidedBy: null,
    actionId: null,
    commentId: null,
    threadId: null,
    url: null,
    noteDigest: null,
    deliveredAt: null,
    fixedAt: null,
    resolvedAt: null,
    disputedAt: null,
    ruling: null,
    retractedAt: null,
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
    const title = titleOf(policy, observation.practice);
    const { headline, text, noteText } = wordPiece(title, problem, worded, plan.suggestions);
    return {
      ...blankPiece(plan, observation),
      ...footingOf(observation),
      ...placeOf(plan, found),
      headline,
      text,
      noteSplice: noteText === null ? null : spliceBetween(text, noteText),
      destination: "on_work",
      problem: problem.identity,
      severity: problem.severity,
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
  const requoted = !sameDigest(place.location?.quoteDigest, piece.location?.quoteDigest);
  plan.pieces.change(piece, {
    // A suggestion replaces whatever its note sits on, so it must not follow the note to other lines.
    ...(requoted && piece.status !== "delivered" && { noteText: null, noteSplice: null }),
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
  const onWork = composeOnWork(plan, words, partial);
  plan.pieces.storeAdded();
  return { decisions: [onWork, ...privately], quiet: plan.selection.quiet };
}
