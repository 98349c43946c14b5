import { type Diff, linesOf } from "../../platform/diffs/diff.ts";
import { digestOf, sameDigest, shortDigest } from "../../platform/digest.ts";
import { differsByOneWord, traitsOf } from "../examine/likeness.ts";
import { isConclusive } from "../examine/lineage.ts";
import {
  type Citation,
  type Coverage,
  type Example,
  type Outcome,
  type Problem,
  type Severity,
  severityRank,
} from "../examine/observation.ts";
import type { BasisEntry, Corrections, Location, QuietReason } from "./feedback.ts";
import { type FeedbackPolicy, isExcepted, type WorkFacts } from "./policy.ts";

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
  basis: BasisEntry[];
  reviewDigest: string;
  readDigest: string;
  location?: Location | null;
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
  /** A dismissed piece that named this problem's place, and so was dismissed for it too. */
  dismissedWith?: Piece | undefined;
  /** The same problem in other places. Only choosing what to say on the work gathers them. */
  repeats?: Problem[];
}

/** Where a problem and its repeats are at the reviewed version. */
export function locationOf({
  problem,
  repeats = [],
}: Pick<Found<unknown>, "problem" | "repeats">): Location | null {
  if (!problem.citations[0]) return null;
  const { quote, ...place } = problem.citations[0];
  const others = repeats.flatMap(({ identity, citations }) =>
    citations
      .slice(0, 1)
      .map(({ path, startLine, endLine }) => ({ identity, path, startLine, endLine })),
  );
  return {
    ...place,
    quoteDigest: shortDigest(digestOf(quote)),
    ...(others.length > 0 && { repeats: others }),
  };
}

/** It only waits to hear that its problem is still there at the new head. */
export function isStranded({ status, reason }: Said): boolean {
  return status === "withheld" && reason === "head_moved";
}

/** A mark stopped it before it went out. Undoing the mark proposes it again. */
export function isSetAside({ status, reason }: Said): boolean {
  return status === "withheld" && reason === "marked_incorrect";
}

export function isOut({ status }: Said): boolean {
  return status === "queued" || status === "delivered";
}

export function isUnsent(piece: Said): boolean {
  return (
    piece.status === "awaiting_approval" ||
    piece.status === "failed" ||
    isStranded(piece) ||
    isSetAside(piece)
  );
}

export function isMarked(
  marks: Situation<unknown>["marks"],
  practice: string,
  identity: string,
): boolean {
  return marks.some((mark) => mark.practice === practice && mark.problems.includes(identity));
}

function dismissed(piece: Said | undefined): QuietReason | null {
  if (piece?.disputedAt) return "disputed";
  if (piece?.resolvedAt) return "resolved";
  return piece?.status === "rejected" ? "rejected" : null;
}

/** What people have said of a problem holds for as long as the work lasts. */
export function dismissalOf(
  { policy, marks }: Pick<Situation<unknown>, "policy" | "marks">,
  { observation: { practice }, problem, piece, dismissedWith }: Found<Said>,
): QuietReason | null {
  if (isMarked(marks, practice, problem.identity)) return "marked_incorrect";
  const byPerson = dismissed(piece ?? dismissedWith);
  if (byPerson) return byPerson;
  const path = problem.citations[0]?.path;
  return isExcepted(policy, practice, problem.identity, path) ? "standing_exception" : null;
}

/** Silence proves a fix only when the same question was put to changed work, and all of it was read. */
export function provesFixed(observation: Observed, piece: Said): boolean {
  if (observation.absentProblems.some(({ identity }) => identity === piece.problem)) return true;
  return (
    isConclusive(observation) &&
    sameDigest(observation.reviewDigest, piece.reviewDigest) &&
    !sameDigest(digestOf(observation.readFingerprints), piece.readDigest)
  );
}

/** Every problem that is not met, worst first, and among equals those already said and then new ones. */
export function findProblems<Piece extends Said>({
  observations,
  pieces,
}: Pick<Situation<Piece>, "observations" | "pieces">): Found<Piece>[] {
  const standing = pieces.filter((piece) => piece.status !== "withheld" || isUnsent(piece));
  const byProblem = new Map(standing.map((piece) => [`${piece.practice}/${piece.problem}`, piece]));
  const named = new Map<string, Piece>(
    standing
      .filter(dismissed)
      .flatMap((piece) =>
        (piece.location?.repeats ?? []).map(
          ({ identity }) => [`${piece.practice}/${identity}`, piece] as const,
        ),
      ),
  );
  const rank = ({ problem, piece }: Found<Piece>): number =>
    severityRank(problem.severity) * 3 + (piece ? 0 : problem.lineage === "new" ? 1 : 2);

  return observations
    .filter(({ outcome }) => outcome === "not_met")
    .flatMap((observation) =>
      observation.problems.map((problem) => {
        const key = `${observation.practice}/${problem.identity}`;
        return { observation, problem, piece: byProblem.get(key), dismissedWith: named.get(key) };
      }),
    )
    .sort((a, b) => rank(a) - rank(b));
}

/**
 * Whether a change no longer holds a quoted line, nor anything like it, in any file. It is all that
 * can show a fix once the practice that quoted the line no longer judges the work.
 */
export function isGoneFrom(
  diff: Diff,
  { source, path, startLine, side, quote }: Citation,
): boolean {
  const hidden = diff.files.some(
    (file) =>
      file.unread !== "empty" &&
      (file.unread !== null || file.skipped === "ignored") &&
      (file.unread !== "binary" || file.path === path),
  );
  if (source !== "diff" || startLine < 1 || hidden || !diff.listedAll) return false;

  const quoted = traitsOf(quote);
  const otherSide = side === "old" ? "added" : "removed";
  return !diff.files.flatMap(linesOf).some(({ kind, text }) => {
    if (kind === otherSide) return false;
    const line = traitsOf(text);
    return (
      line.text.includes(quoted.text) ||
      line.untitled === quoted.untitled ||
      differsByOneWord(line, quoted)
    );
  });
}
