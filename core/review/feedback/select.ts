import { sameDigest } from "../../platform/digest.ts";
import { feedbackLimits } from "../../platform/limits.ts";
import { isConclusive } from "../examine/lineage.ts";
import { severityRank } from "../examine/observation.ts";
import { repeatKey } from "../examine/problem.ts";
import { type QuietProblem, type QuietReason, stateOf } from "./feedback.ts";
import { barOnWork, concernedBy, type FeedbackPolicy, modeOf } from "./policy.ts";
import {
  dismissalOf,
  type Found,
  findProblems,
  isOut,
  isStranded,
  isUnsent,
  type Observed,
  provesFixed,
  type Said,
  type Situation,
} from "./problems.ts";

export interface Selection<Piece> {
  /** Worst first. Each needs a new piece, which replaces any old one. */
  say: Found<Piece>[];
  /** Pieces that stand as they are, on a newer observation. */
  keep: (Found<Piece> & { piece: Piece })[];
  fixed: Piece[];
  /** Notes that their practice, as it has been edited, no longer names. */
  retired: Piece[];
  /** Proposals that no longer stand. */
  drop: { piece: Piece; reason: QuietReason }[];
  quiet: QuietProblem[];
}

/** Whether a piece that has not gone out can wait on, with the words that it has. */
function wordsStand(policy: FeedbackPolicy, { observation, problem, piece }: Found<Said>): boolean {
  if (!piece) return false;

  const sameBasis = piece.basis.some(({ observationId }) => observationId === observation.id);
  const unchanged = problem.lineage !== "updated" && problem.severity === piece.severity;
  const stillGated = modeOf(policy, piece.practice) === "approve_first";
  const waits = isStranded(piece) || (piece.status === "awaiting_approval" && stillGated);
  return waits && (sameBasis || unchanged);
}

/** Settles the pieces whose problems this review did not name. Returns those that still hold a place. */
function settleUnnamed<Piece extends Said>(
  observations: Observed[],
  unnamed: Piece[],
  selection: Selection<Piece>,
): Piece[] {
  return unnamed.filter((piece) => {
    const observation = observations.find(({ practice }) => practice === piece.practice);
    const fixed = observation !== undefined && provesFixed(observation, piece);
    if (observation && isUnsent(piece)) {
      selection.drop.push({ piece, reason: fixed ? "fixed" : "superseded" });
      return false;
    }
    if (fixed && isOut(piece) && piece.fixedAt === null) selection.fixed.push(piece);

    const outgrown =
      observation &&
      !sameDigest(observation.reviewDigest, piece.reviewDigest) &&
      isConclusive(observation);
    if (outgrown && !fixed && piece.status === "delivered" && piece.fixedAt === null) {
      selection.retired.push(piece);
      return false;
    }
    return (
      !fixed && stateOf(piece) === "open" && (isOut(piece) || piece.status === "awaiting_approval")
    );
  });
}

function quietReasonOf(
  { policy, work }: Situation<Said>,
  found: Found<Said>,
  ahead: number,
): QuietReason | null {
  const { observation, problem, piece } = found;
  if (piece && isOut(piece)) return "already_said";

  const bar = barOnWork(policy, concernedBy(observation), work);
  if (bar) return bar;
  if (problem.severity === "trivial") return "trivial";
  return ahead >= feedbackLimits.notes ? "note_limit" : null;
}

/**
 * Folds each repeat into the first problem like it. A dismissed note keeps the places that it named
 * and takes no others, since "this is test data" says nothing of a place that came later.
 */
function gatherRepeats<Piece extends Said>(situation: Situation<Piece>): Found<Piece>[] {
  const problems = findProblems(situation);
  const firsts = new Map<string, Found<Piece>>();

  function firstOf(found: Found<Piece>): Found<Piece> | undefined {
    const { observation, problem, piece, dismissedWith } = found;
    if (!piece && dismissedWith) return problems.find((other) => other.piece === dismissedWith);
    if (dismissalOf(situation, found)) return undefined;

    const key = repeatKey(observation.practice, problem);
    const first = firsts.get(key);
    if (!first) firsts.set(key, found);
    return piece ? undefined : first;
  }

  return problems.filter((found) => {
    const first = firstOf(found);
    if (first) first.repeats = [...(first.repeats ?? []), found.problem];
    return !first;
  });
}

/**
 * Decides what one review says on the work. The five places go to the worst open problems, said
 * or not, so reviewing unchanged work again says nothing more. A dismissed problem gives its place
 * only to a new one: dismissing a note must not bring on the next.
 */
export function selectOnWork<Piece extends Said>(situation: Situation<Piece>): Selection<Piece> {
  const { policy, observations, pieces } = situation;
  const selection: Selection<Piece> = {
    say: [],
    keep: [],
    fixed: [],
    retired: [],
    drop: [],
    quiet: [],
  };
  const problems = gatherRepeats(situation);
  const named = new Set(problems.map(({ piece }) => piece));
  const holding = settleUnnamed(
    observations,
    pieces.filter((piece) => !named.has(piece)),
    selection,
  );

  let [taken, dismissed] = [0, 0];
  for (const found of problems) {
    const { observation, problem, piece } = found;
    const rank = severityRank(problem.severity);
    const held = holding.filter(({ severity }) => severityRank(severity ?? "trivial") <= rank);
    const ahead = held.length + taken + (problem.lineage === "new" || piece ? 0 : dismissed);

    const dismissal = dismissalOf(situation, found);
    const reason = dismissal ?? quietReasonOf(situation, found, ahead);
    if (dismissal && piece) dismissed += 1;
    if (reason === null || reason === "already_said") taken += 1;

    const { practice } = observation;
    const says = reason === null && !wordsStand(policy, found);
    if (says) selection.say.push(found);
    else
      selection.quiet.push({
        practice,
        problem: problem.identity,
        reason: reason ?? "already_said",
      });

    const ofRepeats = reason === null || reason === "already_said" ? "repeated" : reason;
    for (const { identity } of found.repeats ?? []) {
      selection.quiet.push({ practice, problem: identity, reason: ofRepeats });
    }

    if (says || !piece) continue;
    if (reason && reason !== "marked_incorrect" && isUnsent(piece))
      selection.drop.push({ piece, reason });
    else selection.keep.push({ ...found, piece });
  }
  return selection;
}
