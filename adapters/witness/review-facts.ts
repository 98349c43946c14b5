import { and, desc, eq, ne } from "drizzle-orm";
import type { WorkRecord } from "../../core/forges/record.ts";
import { isShortfall } from "../../core/review/examine/admission/reasons.ts";
import type { ListedPractice } from "../../core/review/examine/review.ts";
import { dismissalOf, findProblems } from "../../core/review/feedback/problems.ts";
import { type WorkState, withReported } from "../../core/review/intake/state.ts";
import { selects } from "../../core/review/practices/resolve.ts";
import { checkScope } from "../../core/review/practices/scope.ts";
import type { ReviewFacts } from "../../core/witness/review-check.ts";
import type { Stores } from "../platform/database.ts";
import { loadObservations } from "../review/examine/observations.ts";
import { listedPractices } from "../review/examine/rosters.ts";
import { type ObservationRow, reviews } from "../review/examine/tables.ts";
import { loadPolicy } from "../review/feedback/policy.ts";
import { disputes, feedback, observationMarks } from "../review/feedback/tables.ts";
import { effectivePractices } from "../review/practices/practices.ts";

const reviewsRead = 100;

function gapIn({ outcome, coverage }: ObservationRow): string | null {
  const unread = coverage.unread.find(({ reason }) => isShortfall(reason));
  return unread?.reason ?? (outcome === "could_not_determine" ? outcome : null);
}

/** How a pull request's practices stand, over all of its reviews that have ended. */
export async function readReviewFacts(
  { env, db }: Stores,
  item: { id: string; workspaceId: string; projectId: string | null },
  record: WorkRecord,
  work: Pick<WorkState, "latest" | "reported" | "review">,
): Promise<Omit<ReviewFacts, "failsOn">> {
  const onWork = and(eq(feedback.itemId, item.id), eq(feedback.destination, "on_work"));
  const [policy, practices, observed, [ended, rows, marks, disputed]] = await Promise.all([
    loadPolicy(db, item.workspaceId, item.projectId),
    effectivePractices(db, item.workspaceId, item.projectId),
    loadObservations(
      { env, db },
      Object.values(work.latest).map(({ observationId }) => observationId),
    ),
    db.batch([
      db
        .select({ version: reviews.version, listed: listedPractices })
        .from(reviews)
        .where(and(eq(reviews.itemId, item.id), ne(reviews.id, work.review?.id ?? "")))
        .orderBy(desc(reviews.id))
        .limit(reviewsRead),
      db.select().from(feedback).where(onWork).orderBy(feedback.number),
      db.select().from(observationMarks).where(eq(observationMarks.itemId, item.id)),
      db.select().from(disputes).where(eq(disputes.itemId, item.id)),
    ]),
  ]);

  const newest = new Map<string, ListedPractice & { atHead: boolean }>();
  for (const review of ended.toReversed()) {
    const atHead = review.version === record.head;
    for (const entry of review.listed) newest.set(entry.practice, { ...entry, atHead });
  }

  const scope = checkScope(policy.scope, record, "event");
  const unreviewed = scope.reviewed ? (record.draft ? "draft" : "unreviewed") : scope.reason;
  const ready = { ...withReported(record, work), draft: false };
  const gaps = practices.flatMap(({ practice, definition }) => {
    const entry = newest.get(practice);
    if (!entry?.atHead && selects(definition, ready, "pushed")) return unreviewed;
    if (!entry) return selects(definition, ready, "opened") ? unreviewed : [];

    const observation = observed.find(({ id }) => id === entry.observationId);
    if (!observation) return entry.reason ?? unreviewed;
    const marked = marks.some(({ observationId }) => observationId === observation.id);
    return (!marked && gapIn(observation)) || [];
  });
  // A practice's file that cannot be used is in its review, and in no list of practices.
  for (const { atHead, reason } of newest.values()) {
    if (atHead && reason === "practice_file_unusable") gaps.push(reason);
  }

  // Anyone can resolve a thread, and a stranger can dispute their own work. Neither lifts the check,
  // until an admin upholds the dispute.
  const stranger = record.fork && !record.trusted ? record.author?.id : undefined;
  const byStranger = disputed.filter(({ accountId }) => accountId === stranger);
  const pieces = rows.map((row) => ({
    ...row,
    resolvedAt: null,
    disputedAt:
      row.ruling !== "upheld" && byStranger.some(({ feedbackId }) => feedbackId === row.id)
        ? null
        : row.disputedAt,
  }));
  const observations = observed.filter((one) =>
    practices.some(({ practice }) => practice === one.practice),
  );
  const { open = [], dismissed = [] } = Object.groupBy(
    findProblems({ observations, pieces }),
    (found) => (dismissalOf({ policy, marks }, found) ? "dismissed" : "open"),
  );
  return {
    gaps,
    open: open.map(({ problem }) => problem.severity),
    dismissed: dismissed.map(({ problem }) => problem.severity),
  };
}
