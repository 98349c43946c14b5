import { eq } from "drizzle-orm";
import { readAll } from "../../../../adapters/platform/database.ts";
import { storeObservations } from "../../../../adapters/review/examine/observations.ts";
import { observationIds } from "../../../../adapters/review/examine/packs.ts";
import {
  type ObservationRow,
  type ReviewRow,
  reviews,
} from "../../../../adapters/review/examine/tables.ts";
import { commitAddress } from "../../../../core/forges/commit.ts";
import {
  awaitsChecks,
  endingStatus,
  withResults,
} from "../../../../core/review/examine/entries.ts";
import { isConclusive, traceLineage } from "../../../../core/review/examine/lineage.ts";
import type { PracticeEntry, PracticeResult } from "../../../../core/review/examine/review.ts";
import type { OpenReview } from "../../../../core/review/intake/state.ts";
import { type Captured, discardDraft, draftReading, earlierReading } from "./drafts.ts";
import { resettle, retainedRecord } from "./occasions.ts";
import { revise, rowOf } from "./runs.ts";
import type { SealedReview, WorkStep } from "./step.ts";

const formerKept = 5;

/** Makes the staged results observations, each its practice's newest. */
function observe(
  step: WorkStep,
  review: OpenReview,
  results: PracticeResult[],
  earlier: Map<string, ObservationRow | undefined>,
): ObservationRow[] {
  const { item, state, now } = step;
  const staged = review.entries.flatMap((entry) => {
    const result = results.find(({ practice }) => practice === entry.practice);
    return result?.status === "staged" ? [{ entry, admitted: result.admitted }] : [];
  });
  const idAt = observationIds();

  return staged.map(({ entry: { practice, versionId, reviewDigest }, admitted }, place) => {
    const { developer, refuted = null, settled = null, ...answer } = admitted;
    const { observationId = "", former = [] } = state.latest[practice] ?? {};
    const before = earlier.get(observationId);
    const traceable = admitted.problems.length > 0 ? former : [];
    const [last = [], ...older] = traceable.map((id) => earlier.get(id)?.problems ?? []);
    const unsettled = before && !isConclusive(before) ? last : [];
    const traced = traceLineage(
      admitted,
      before?.reviewDigest === reviewDigest ? before : undefined,
      { standing: [...(before?.problems ?? []), ...unsettled], gone: [...last, ...older.flat()] },
    );

    const id = idAt(place);
    const named = new Set(traced.problems.map(({ identity }) => identity));
    const dropped = before?.problems.some(({ identity }) => !named.has(identity));
    const kept = dropped ? [observationId, ...former].slice(0, formerKept) : former;
    state.latest[practice] = { observationId: id, ...(kept.length > 0 && { former: kept }) };
    return {
      ...answer,
      ...traced,
      refuted,
      settled,
      id,
      workspaceId: item.workspaceId,
      projectId: item.projectId,
      itemId: item.id,
      reviewId: review.id,
      epoch: review.epoch,
      path: "",
      version: review.version,
      practice,
      practiceVersionId: versionId,
      reviewDigest,
      developerId: developer?.id ?? null,
      developerLogin: developer?.login ?? null,
      createdAt: now,
    };
  });
}

/** Notes which practices wait for the head's checks, and asks the commit to tell of them. */
function followChecks(step: WorkStep, review: OpenReview): void {
  const { state, item } = step;
  const selected = new Set(review.entries.map(({ practice }) => practice));
  state.awaitingChecks = [
    ...state.awaitingChecks.filter((practice) => !selected.has(practice)),
    ...review.entries.filter(awaitsChecks).map(({ practice }) => practice),
  ];

  const wanted = review.followsChecks || state.awaitingChecks.length > 0;
  if (!wanted || review.silent || !item.projectId || state.record?.head !== review.version) return;
  const { id, ...subscriber } = item;
  step.tell(commitAddress(item, review.version), { id, name: "subscribed", data: { subscriber } });
}

/** A continuing occasion that found nothing new at a reviewed version leaves a reason, and no review. */
function emptyReason(
  review: OpenReview,
  awaited: string[],
): "already_current" | "checks_pending" | null {
  const { occasions, entries, calledModel } = review;
  const continuing = occasions.every(({ fresh, request }) => !fresh && !request);
  if (!continuing || calledModel || entries.some(({ status }) => status === "staged")) return null;

  const onlyChecks = occasions.every(({ name }) => name === "checks");
  if (onlyChecks && entries.some(awaitsChecks)) return "checks_pending";

  // A practice that had to wait for CI is new to this version, even with the answer of an older one.
  const reused = entries.filter(({ status }) => status === "reused");
  const waited =
    occasions.some(({ name }) => name === "reported") ||
    reused.some(({ practice }) => awaited.includes(practice));
  return reused.length > 0 && !waited ? "already_current" : null;
}

function done(entry: PracticeEntry, rows: ObservationRow[]): PracticeEntry {
  const row = rows.find(({ practice }) => practice === entry.practice);
  return row ? { ...entry, status: "done", observationId: row.id } : entry;
}

/** Whether any part keeps the review running. */
async function tellPartsOfSeal({ parts }: WorkStep, sealed: SealedReview): Promise<boolean> {
  let held = false;
  for (const [part, step] of parts) if (await part.onSeal?.(step, sealed)) held = true;
  return held;
}

/** Makes a review final: its observations and its status appear in one batch, or not at all. */
export async function seal(
  step: WorkStep,
  review: OpenReview,
  last: PracticeResult[],
  stop: { reason: string; detail: string } | null,
  captured: Captured = {},
): Promise<void> {
  const { db, state, now } = step;
  review.entries = withResults(review.entries, last);
  state.review = null;
  const awaited = state.awaitingChecks;
  followChecks(step, review);

  const reason =
    stop || review.version !== state.sealedVersion ? null : emptyReason(review, awaited);
  state.sealedVersion = review.version;
  if (reason) {
    discardDraft(step, review);
    step.write(db.delete(reviews).where(eq(reviews.id, review.id)));
    return resettle(step, review.id, { status: "withheld", reason, reviewId: null });
  }

  const [{ results: staged, ...drafted }, earlier, record] = await readAll(
    db,
    draftReading(step, review),
    earlierReading(step, review),
    retainedRecord(step, review),
  );
  const results = [...staged, ...last];
  const rows = observe(step, review, results, earlier);
  step.write(...(await storeObservations(step, rows)));
  discardDraft(step, review);

  const status = endingStatus(results, stop !== null);
  const ending = {
    ...captured,
    practices: review.entries.map((entry) => done(entry, rows)),
    stopReason: stop?.reason ?? null,
    stopDetail: stop?.detail ?? null,
    sealedAt: now,
  };
  const row: ReviewRow = { ...rowOf(step, review), ...drafted, ...ending, status, endedAt: null };
  const sealed = record && {
    review: row,
    record,
    observations: rows,
    reused: review.entries.flatMap(({ observationId }) => earlier.get(observationId ?? "") ?? []),
    silent: review.silent,
    named: review.occasions.flatMap(({ request }) => request?.practices ?? []),
  };
  const held = sealed ? await tellPartsOfSeal(step, sealed) : false;

  // Naming the status rewrites its index, also when it stays the same.
  const queued = review.phase === "waiting" || review.phase === "sent";
  const standing = held ? queued && { status: "running" as const } : { status, endedAt: now };
  revise(step, review.id, { ...ending, ...standing });
}
