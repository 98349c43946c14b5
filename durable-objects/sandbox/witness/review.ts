import { and, desc, eq, gte } from "drizzle-orm";
import { occasions } from "../../../adapters/forges/tables.ts";
import type { Stores } from "../../../adapters/platform/database.ts";
import { loadObservations } from "../../../adapters/review/examine/observations.ts";
import { reviewColumns } from "../../../adapters/review/examine/reviews.ts";
import { type ObservationRow, reviews } from "../../../adapters/review/examine/tables.ts";
import { hasEnded, type ListedPractice } from "../../../core/review/examine/review.ts";
import type { DoorReview } from "../../../core/witness/door/door.ts";
import { methodPractice } from "../../../core/witness/look.ts";

const reviewsRead = 20;
const problemsShown = 20;

function shown({
  id,
  practice,
  outcome,
  summary,
  problems,
}: ObservationRow): DoorReview["observations"][number] {
  const listed = problems.slice(0, problemsShown).map(({ severity, message, citations: [at] }) => ({
    severity,
    message,
    path: at?.path ?? null,
    line: at?.startLine ?? null,
  }));
  return { id, practice, outcome, summary, problems: listed };
}

/** Each practice's newest answer on a pull request at one head, over all of its reviews. */
export async function readReview(
  stores: Stores,
  itemId: string,
  head: string,
  since: number,
): Promise<{ review: DoorReview; methodPending: boolean }> {
  const { db } = stores;
  const requested = and(
    eq(occasions.itemId, itemId),
    eq(occasions.name, "requested"),
    gte(occasions.createdAt, since),
  );
  const [found, requests] = await db.batch([
    db
      .select(reviewColumns)
      .from(reviews)
      .where(and(eq(reviews.itemId, itemId), eq(reviews.version, head)))
      .orderBy(desc(reviews.id))
      .limit(reviewsRead),
    db
      .select({ status: occasions.status, reason: occasions.reason })
      .from(occasions)
      .where(requested),
  ]);

  const ended = found.filter(({ sealedAt, status }) => sealedAt !== null || hasEnded(status));
  const entries = new Map<string, ListedPractice>();
  for (const entry of ended.flatMap(({ practices }) => practices)) {
    const newer = entries.get(entry.practice);
    if (!newer || (!newer.observationId && entry.observationId)) entries.set(entry.practice, entry);
  }

  const answers = [...entries.values()];
  const observations = await loadObservations(
    stores,
    answers.flatMap(({ observationId }) => observationId ?? []),
  );
  const withheld = answers.flatMap(({ practice, observationId, reason }) =>
    observationId ? [] : { practice, reason: reason ?? "review_ended" },
  );
  const turnedDown = requests.find(({ status }) => status === "withheld");
  if (turnedDown && !entries.has(methodPractice))
    withheld.push({ practice: methodPractice, reason: turnedDown.reason ?? "withheld" });

  const review = {
    itemId,
    status: found[0]?.status ?? null,
    observations: observations.map(shown),
    withheld,
  };
  // An outage seals the problems found so far, and the other practices go on as a new review.
  const method = entries.get(methodPractice);
  const carriedOn =
    found[0]?.sealedAt === null &&
    !hasEnded(found[0].status) &&
    ["model_outage", "model_misconfigured", "forge_unavailable"].includes(method?.reason ?? "");
  return { review, methodPending: method ? carriedOn : !turnedDown };
}
