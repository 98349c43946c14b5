import type { SuggestionSyntax } from "../../../forges/talk.ts";
import { digestOf } from "../../../platform/digest.ts";
import { clip } from "../../../platform/wording.ts";
import { carryIdentities } from "../../examine/identities.ts";
import type { AdmittedProblem, Coverage, Problem, Severity } from "../../examine/observation.ts";
import type { PracticeEntry } from "../../examine/review.ts";
import { resolveScope } from "../../practices/scope.ts";
import { type FeedbackPolicy, type PracticeFacts, titleOf } from "../policy.ts";
import { type Found, findProblems, locationOf, type Observed } from "../problems.ts";
import { selectOnWork } from "../select.ts";
import { anchorOf, wordPiece } from "../wording.ts";
import { keyOf, type Piece } from "./memory.ts";

const recognisedCharacters = 300;

/** A review that was made in a CI job, as far as feedback reads it. */
export interface JobReview {
  facts: Map<string, PracticeFacts>;
  practices: PracticeEntry[];
  observations: Observed[];
  unexamined: Coverage["unread"];
}

/** Whoever put the job in the workflow has turned posting on. */
function policyOf({ facts }: JobReview): FeedbackPolicy {
  return {
    projectId: null,
    connected: true,
    workspaceMode: "automatic",
    modes: [],
    practices: facts,
    scope: resolveScope(),
    optedOut: new Set(),
    exceptions: [],
  };
}

/** All that changes as a problem moves. */
function sightingOf(found: Found<unknown>) {
  const { observation, problem } = found;
  const quote = problem.citations[0]?.quote ?? "";
  return {
    message: clip(problem.message, recognisedCharacters),
    quote: clip(quote.trim().split("\n", 1)[0] ?? "", recognisedCharacters),
    location: locationOf(found),
    reviewDigest: observation.reviewDigest,
    readDigest: digestOf(observation.readFingerprints),
  };
}

function pieceOf(
  policy: FeedbackPolicy,
  found: Found<unknown>,
  number: number,
  syntax: SuggestionSyntax = null,
): Piece {
  const { observation, problem } = found;
  const sighting = sightingOf(found);
  return {
    number,
    practice: observation.practice,
    problem: problem.identity,
    severity: problem.severity,
    ...wordPiece(titleOf(policy, observation.practice), problem, undefined, syntax),
    ...sighting,
    placement: anchorOf(sighting.location) ? "note" : "summary",
    status: "delivered",
    reason: null,
    fixedAt: null,
    resolvedAt: null,
    disputedAt: null,
    retractedAt: null,
  };
}

/** Every problem written out, worst first, for a place that has no notes and no limit. */
export function allPieces(review: JobReview): Piece[] {
  const policy = policyOf(review);
  return findProblems({ observations: review.observations, pieces: [] }).map((found, index) => ({
    ...pieceOf(policy, found, index + 1),
    placement: "summary",
  }));
}

function asProblem({ problem, severity, message, location, quote }: Piece): AdmittedProblem {
  const citations = location ? [{ ...location, quote }] : [];
  return { identity: problem, severity, message, citations };
}

/** Gives each problem the identity under which it was posted, however it has moved. */
function followed(observation: Observed, earlier: Piece[]): Observed {
  const own = earlier.filter(({ practice }) => practice === observation.practice);
  const problems = carryIdentities(observation.problems, {
    standing: own.filter(({ fixedAt }) => fixedAt === null).map(asProblem),
    gone: own.filter(({ fixedAt }) => fixedAt !== null).map(asProblem),
  });
  return { ...observation, problems: problems.map((one): Problem => ({ ...one, lineage: "new" })) };
}

/**
 * The pieces after one more review, by the server's rules, how many problems got none, and the
 * severity of each problem that is disputed and still there.
 */
export function advance(
  earlier: Piece[],
  review: JobReview,
  now: number,
  syntax: SuggestionSyntax,
): { pieces: Piece[]; counted: number; disputed: Severity[] } {
  const policy = policyOf(review);
  const observations = review.observations.map((observation) => followed(observation, earlier));
  const said = earlier.map((piece) => ({ ...piece, basis: [] }));
  const { say, keep, fixed, retired, quiet } = selectOnWork({
    policy,
    work: {
      kind: "pull_request",
      number: 1,
      state: "open",
      draft: false,
      head: null,
      author: null,
    },
    observations,
    pieces: said,
    marks: [],
  });

  const kept = earlier.map((piece): Piece => {
    const same = (other: Piece): boolean => keyOf(other) === keyOf(piece);
    const found = keep.find((one) => same(one.piece));
    if (found) {
      const fresh = pieceOf(policy, found, piece.number);
      const { headline, text, severity } = piece.placement === "note" ? piece : fresh;
      return {
        ...piece,
        ...sightingOf(found),
        headline,
        text,
        severity,
        fixedAt: null,
        reason: null,
      };
    }
    if (fixed.some(same)) return { ...piece, fixedAt: now, reason: null };
    if (retired.some(same)) return { ...piece, reason: "practice_changed" };
    const off = piece.fixedAt === null && !review.facts.has(piece.practice);
    return off ? { ...piece, reason: "practice_off" } : piece;
  });

  const last = Math.max(0, ...earlier.map(({ number }) => number));
  return {
    pieces: [
      ...kept,
      ...say.map((found, index) => pieceOf(policy, found, last + index + 1, syntax)),
    ],
    counted: quiet.filter(({ reason }) => reason === "trivial" || reason === "note_limit").length,
    disputed: findProblems({ observations, pieces: said })
      .filter(({ piece, dismissedWith }) => (piece ?? dismissedWith)?.disputedAt)
      .map(({ problem }) => problem.severity),
  };
}
