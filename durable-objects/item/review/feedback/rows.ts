import { newId } from "../../../../adapters/platform/ids.ts";
import type { FeedbackRow } from "../../../../adapters/review/feedback/tables.ts";
import { digestOf } from "../../../../core/platform/digest.ts";
import type { Citation } from "../../../../core/review/examine/observation.ts";
import { type Location, stateOf } from "../../../../core/review/feedback/feedback.ts";
import { modeOf, titleOf } from "../../../../core/review/feedback/policy.ts";
import type { Found, Observed } from "../../../../core/review/feedback/problems.ts";
import { anchorOf, type Words, wordPiece } from "../../../../core/review/feedback/wording.ts";
import { draftId, type Plan } from "./plan.ts";

/** Sources that a push leaves as they are. */
const apartFromCode = new Set(["description", "discussion", "review", "requirement"]);

export function footingOf({ reviewDigest, readFingerprints }: Observed) {
  return { reviewDigest, readDigest: digestOf(readFingerprints) };
}

function locationOf({ quote: _quote, ...location }: Citation): Location {
  return location;
}

/** Where a problem is at the reviewed version, and so where its piece goes. */
export function placeOf({ review, situation }: Plan, { observation, problem }: Found<unknown>) {
  const [cited] = problem.citations;
  const location = cited ? locationOf(cited) : null;
  const onCode =
    !apartFromCode.has(location?.source ?? "") || "diff" in observation.readFingerprints;
  const head = situation.work.kind === "pull_request" && onCode ? review.version : null;
  return { location, head, placement: head && anchorOf(location) ? "note" : "summary" } as const;
}

export function blankPiece({ review, pieces: { step } }: Plan, observation: Observed) {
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
    ...footingOf(observation),
    createdAt: step.now,
    number: 0,
    wordedBy: "assay" as const,
    publicationContext: [],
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
    retractedAt: null,
  };
}

export function newPieces(plan: Plan, words: Record<string, Words>): FeedbackRow[] {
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
