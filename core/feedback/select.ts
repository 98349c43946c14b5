import { digestOf } from "../digests/digest.ts";
import { feedbackLimits } from "../limits/feedback.ts";
import {
  type Coverage,
  type Example,
  type Outcome,
  type Problem,
  type Severity,
  severityRank,
} from "../reviews/observation.ts";
import type { BasisEntry, Delivery, QuietProblem, QuietReason } from "./feedback.ts";
import {
  barOnWork,
  concernedBy,
  type FeedbackPolicy,
  isExcepted,
  modeOf,
  type WorkFacts,
} from "./policy.ts";
import { type Corrections, stateOf } from "./state.ts";

/** An observation, as far as feedback reads it. */
export interface Observed {
  id: string;
  practice: string;
  outcome: Outcome;
  problems: Problem[];
  absentProblems: Problem[];
  examples: Example[];
  coverage: Coverage;
  reviewDigest: string;
  readFingerprints: Record<string, string>;
  developerId: string | null;
  developerLogin: string | null;
}

/** A piece of feedback on the work, as far as choosing reads it. */
export interface Said extends Corrections {
  practice: string;
  problem: string;
  severity: Severity | null;
  status: Delivery;
  reason: string | null;
  basis: BasisEntry[];
  reviewDigest: string;
  readDigest: string;
}

export interface Situation<Piece> {
  policy: FeedbackPolicy;
  work: WorkFacts;
  observations: Observed[];
  /** Oldest first. */
  pieces: Piece[];
  marks: { practice: string; problems: string[] }[];
}

export interface Found<Piece> {
  observation: Observed;
  problem: Problem;
  /** What was composed for this problem before. */
  piece: Piece | undefined;
}

export interface Selection<Piece> {
  /** Worst first. Each needs a new piece, which replaces any old one. */
  say: Found<Piece>[];
  /** Pieces that stand as they are, on a newer observation. */
  keep: (Found<Piece> & { piece: Piece })[];
  fixed: Piece[];
  /** Proposals that no longer stand. */
  drop: { piece: Piece; reason: QuietReason }[];
  quiet: QuietProblem[];
}

/** It only waits to hear that its problem is still there at the new head. */
export function isStranded({ status, reason }: Said): boolean {
  return status === "withheld" && reason === "head_moved";
}

function isOut({ status }: Said): boolean {
  return status === "queued" || status === "delivered";
}

function isUnsent(piece: Said): boolean {
  return piece.status === "awaiting_approval" || piece.status === "failed" || isStranded(piece);
}

export function isMarked(
  marks: Situation<unknown>["marks"],
  practice: string,
  identity: string,
): boolean {
  return marks.some((mark) => mark.practice === practice && mark.problems.includes(identity));
}

/** What people have said of a problem holds for as long as the work lasts. */
export function dismissalOf(
  { policy, marks }: Pick<Situation<unknown>, "policy" | "marks">,
  { observation: { practice }, problem, piece }: Found<Said>,
): QuietReason | null {
  if (isMarked(marks, practice, problem.identity)) return "marked_incorrect";
  if (piece?.disputedAt) return "disputed";
  if (piece?.resolvedAt) return "resolved";
  if (piece?.status === "rejected") return "rejected";
  const path = problem.citations[0]?.path;
  return isExcepted(policy, practice, problem.identity, path) ? "standing_exception" : null;
}

/** Silence proves a fix only when the same question was put to changed work, and all of it was read. */
function provesFixed(observation: Observed, piece: Said): boolean {
  if (observation.absentProblems.some(({ identity }) => identity === piece.problem)) return true;
  return (
    observation.coverage.complete &&
    observation.outcome !== "could_not_determine" &&
    observation.reviewDigest === piece.reviewDigest &&
    digestOf(observation.readFingerprints) !== piece.readDigest
  );
}

/** Every problem that is not met, worst first, and among equals those already said and then new ones. */
export function findProblems<Piece extends Said>({
  observations,
  pieces,
}: Pick<Situation<Piece>, "observations" | "pieces">): Found<Piece>[] {
  const standing = pieces.filter((piece) => piece.status !== "withheld" || isStranded(piece));
  const byProblem = new Map(standing.map((piece) => [`${piece.practice}/${piece.problem}`, piece]));
  const rank = ({ problem, piece }: Found<Piece>): number =>
    severityRank(problem.severity) * 3 + (piece ? 0 : problem.lineage === "new" ? 1 : 2);

  return observations
    .filter(({ outcome }) => outcome === "not_met")
    .flatMap((observation) =>
      observation.problems.map((problem) => {
        const piece = byProblem.get(`${observation.practice}/${problem.identity}`);
        return { observation, problem, piece };
      }),
    )
    .sort((a, b) => rank(a) - rank(b));
}

function wordsStand(policy: FeedbackPolicy, { observation, problem }: Found<Said>, piece: Said) {
  const sameBasis = piece.basis.some(({ observationId }) => observationId === observation.id);
  const unchanged = problem.lineage !== "updated" && problem.severity === piece.severity;
  const stillGated = modeOf(policy, piece.practice) === "approve_first";
  const waits = isStranded(piece) || (piece.status === "awaiting_approval" && stillGated);
  return waits && (sameBasis || unchanged);
}

/**
 * Decides what one review says on the work. The five places go to the worst open problems, said
 * or not, so reviewing unchanged work again says nothing more. A dismissed problem gives its place
 * only to a new one: dismissing a note must not bring on the next.
 */
export function selectOnWork<Piece extends Said>(situation: Situation<Piece>): Selection<Piece> {
  const { policy, work, observations, pieces } = situation;
  const selection: Selection<Piece> = { say: [], keep: [], fixed: [], drop: [], quiet: [] };
  const found = findProblems(situation);
  const seen = new Set(found.map(({ piece }) => piece));

  const elsewhere: Piece[] = [];
  for (const piece of pieces.filter((one) => !seen.has(one) && (isOut(one) || isUnsent(one)))) {
    const observation = observations.find(({ practice }) => practice === piece.practice);
    const fixed = observation !== undefined && provesFixed(observation, piece);
    if (observation && isUnsent(piece)) {
      selection.drop.push({ piece, reason: fixed ? "fixed" : "superseded" });
    } else if (fixed) {
      if (piece.fixedAt === null) selection.fixed.push(piece);
    } else if (
      stateOf(piece) === "open" &&
      (isOut(piece) || piece.status === "awaiting_approval")
    ) {
      elsewhere.push(piece);
    }
  }

  let [taken, dismissed] = [0, 0];
  for (const one of found) {
    const { observation, problem, piece } = one;
    const rank = severityRank(problem.severity);
    const ahead =
      elsewhere.filter(({ severity }) => severityRank(severity ?? "trivial") <= rank).length +
      taken +
      (problem.lineage === "new" || piece ? 0 : dismissed);

    const dismissal = dismissalOf(situation, one);
    const reason =
      dismissal ??
      (piece && isOut(piece) ? "already_said" : null) ??
      barOnWork(policy, concernedBy(observation), work) ??
      (problem.severity === "trivial" ? "trivial" : null) ??
      (ahead >= feedbackLimits.notes ? "note_limit" : null);

    if (dismissal && piece) dismissed += 1;
    if (reason === null || reason === "already_said") taken += 1;

    if (reason === null && !(piece && wordsStand(policy, one, piece))) selection.say.push(one);
    else if (piece && reason !== null && isUnsent(piece) && reason !== "marked_incorrect") {
      selection.drop.push({ piece, reason });
    } else if (piece) selection.keep.push({ ...one, piece });

    const quiet = selection.say.at(-1) === one ? null : (reason ?? "already_said");
    if (quiet) {
      selection.quiet.push({
        practice: observation.practice,
        problem: problem.identity,
        reason: quiet,
      });
    }
  }
  return selection;
}
