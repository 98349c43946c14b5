import { eq } from "drizzle-orm";
import { combined, type Reading, reading } from "../../../../adapters/platform/database.ts";
import { newId } from "../../../../adapters/platform/ids.ts";
import { observationsReading } from "../../../../adapters/review/examine/observations.ts";
import { reviewReading, stagedReading } from "../../../../adapters/review/examine/reviews.ts";
import { type ObservationRow, reviewStages } from "../../../../adapters/review/examine/tables.ts";
import type { PracticeResult } from "../../../../core/review/examine/review.ts";
import type { Draft, OpenReview } from "../../../../core/review/intake/state.ts";
import type { LocalValues } from "../../platform/kind.ts";
import type { WorkStep } from "./step.ts";

/** Every step copies the item's state, and its row holds 2 MB at most. */
const draftCharactersAtMost = 200_000;

/** What the capture has found, beside its results. */
export type Captured = Partial<Pick<Draft, "unexamined" | "captureDigest">>;

/** Keeps ended practices for the seal. The caller writes `captured` to the review's row. */
export function addToDraft(
  step: WorkStep,
  review: OpenReview,
  added: PracticeResult[],
  captured: Captured,
): void {
  const { db, item } = step;
  const earlier = review.draft?.results ?? [];
  review.draft &&= { ...review.draft, ...captured, results: [...earlier, ...added] };
  if (review.draft && JSON.stringify(review.draft).length <= draftCharactersAtMost) return;

  review.draft = undefined;
  const place = { workspaceId: item.workspaceId, reviewId: review.id, epoch: review.epoch };
  for (const results of [earlier, added].filter(({ length }) => length > 0)) {
    step.write(db.insert(reviewStages).values({ ...place, id: newId("stg"), results }));
  }
}

export function draftReading({ db }: WorkStep, { id, draft }: OpenReview): Reading<Draft> {
  if (draft) return reading([], () => draft);

  return combined([reviewReading(db, id), stagedReading(db, id)], ([row, results]) => {
    if (!row) throw new Error(`review ${id} is gone`);
    const { createdAt, unexamined, captureDigest } = row;
    return { createdAt, unexamined, captureDigest, results };
  });
}

/** By object: the observations that its open review has read. They never change. */
const readEarlier = new WeakMap<LocalValues, Map<string, ObservationRow | undefined>>();

/**
 * The newest observations of the review's practices, and the former ones that lineage looks at.
 * The seal finds what the claim read, unless the object has been evicted since.
 */
export function earlierReading(
  step: WorkStep,
  { entries }: OpenReview,
): Reading<Map<string, ObservationRow | undefined>> {
  const known = readEarlier.get(step.local) ?? new Map<string, ObservationRow | undefined>();
  readEarlier.set(step.local, known);
  const unread = entries
    .flatMap(({ practice }) => step.state.latest[practice] ?? [])
    .flatMap(({ observationId, former = [] }) => [observationId, ...former])
    .filter((id) => !known.has(id));

  return combined([observationsReading(step, unread)], ([rows]) => {
    for (const id of unread) known.set(id, undefined);
    for (const row of rows) known.set(row.id, row);
    return known;
  });
}

export function forgetEarlier({ local }: WorkStep): void {
  readEarlier.delete(local);
}

/** Removes what was kept for a review that ends. */
export function discardDraft(step: WorkStep, { id, draft }: OpenReview): void {
  forgetEarlier(step);
  if (!draft) step.write(step.db.delete(reviewStages).where(eq(reviewStages.reviewId, id)));
}
