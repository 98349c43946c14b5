import { and, eq } from "drizzle-orm";
import { serviceOf } from "../../../../adapters/forges/services/index.ts";
import { assignedIn, lineupReading } from "../../../../adapters/models/records/models.ts";
import { among, combined, reading } from "../../../../adapters/platform/database.ts";
import { newestFirst } from "../../../../adapters/platform/ids.ts";
import {
  answerIdsOf,
  observationsReading,
} from "../../../../adapters/review/examine/observations.ts";
import type { ObservationRow, ReviewRow } from "../../../../adapters/review/examine/tables.ts";
import { type FeedbackRow, feedback } from "../../../../adapters/review/feedback/tables.ts";
import type { SuggestionSyntax } from "../../../../core/forges/talk.ts";
import { derivedId } from "../../../../core/platform/digest.ts";
import { feedbackLimits } from "../../../../core/platform/limits.ts";
import { problemsAsReused } from "../../../../core/review/examine/lineage.ts";
import { isFindingsKind } from "../../../../core/review/examine/sources/sources.ts";
import type { Draft } from "../../../../core/review/feedback/composer.ts";
import { titleOf } from "../../../../core/review/feedback/policy.ts";
import { topicKey } from "../../../../core/review/feedback/private.ts";
import type { Found, Situation } from "../../../../core/review/feedback/problems.ts";
import { type Selection, selectOnWork } from "../../../../core/review/feedback/select.ts";
import { type FeedbackStep, type Pieces, piecesReading } from "./pieces.ts";

/** All that a composition reads, and what it would say. Nothing has been written yet. */
export interface Plan {
  review: ReviewRow;
  /** The review's observations, as they were stored. */
  answers: ObservationRow[];
  pieces: Pieces;
  situation: Situation<FeedbackRow>;
  selection: Selection<FeedbackRow>;
  told: Set<string>;
  suggestions: SuggestionSyntax;
  /** Whether a model is assigned to word feedback. */
  hasComposer: boolean;
}

/** `known` are answers that the caller already has, stored or not. */
export async function planComposition(
  step: FeedbackStep,
  review: ReviewRow,
  known: ObservationRow[] = [],
): Promise<Plan> {
  const { db, item, record: work } = step;
  if (!work) throw new Error("a sealed review's item has no record");

  const { destination, practice, problem } = feedback;
  const personal = among(destination, ["practice_page", "conversation"]);
  const unknown = answerIdsOf(review).filter((id) => !known.some((one) => one.id === id));
  const privately = db
    .select({ destination, practice, problem })
    .from(feedback)
    .where(and(eq(feedback.itemId, item.id), personal));
  const [pieces, loaded, earlier, lineup] = await step.settings(
    combined(
      [
        piecesReading(step),
        observationsReading(step, unknown),
        reading([privately], ([rows]) => rows),
        lineupReading(db, item.workspaceId),
      ],
      (values) => values,
    ),
  );
  const answers = [...known, ...loaded].sort(newestFirst).reverse();
  const { policy, marks, all } = pieces;
  const observations = answers
    .filter(
      ({ id, outcome }) =>
        outcome === "not_met" || !marks.some((mark) => mark.observationId === id),
    )
    .map((observation) =>
      observation.reviewId === review.id
        ? observation
        : { ...observation, problems: problemsAsReused(observation, review.practices) },
    );
  const situation = { policy, work, observations, pieces: all, marks };
  const told = new Set(earlier.map((row) => topicKey(row.destination, row.practice, row.problem)));
  const selection = selectOnWork(situation);
  const service = policy.forge ? serviceOf(policy.forge) : null;
  return {
    review,
    answers,
    pieces,
    situation,
    selection,
    told,
    suggestions: service?.suggestions ?? null,
    hasComposer: assignedIn(lineup, "compose")?.chosen ?? false,
  };
}

export function draftId({ observation, problem }: Found<unknown>): string {
  return derivedId("p", observation.id, problem.identity).slice(0, 12);
}

/** A tool's findings keep the tool's words. */
export function draftsOf({ selection, pieces: { policy } }: Plan): Draft[] {
  const own = selection.say.filter(
    ({ observation }) => !Object.keys(observation.readFingerprints).some(isFindingsKind),
  );
  return own.map((found) => {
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
