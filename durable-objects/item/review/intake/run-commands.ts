import { combined, type Reading, read, readAll } from "../../../../adapters/platform/database.ts";
import { newId } from "../../../../adapters/platform/ids.ts";
import { loadWorkspace } from "../../../../adapters/platform/workspaces.ts";
import { observationsReading } from "../../../../adapters/review/examine/observations.ts";
import { updateReview } from "../../../../adapters/review/examine/reviews.ts";
import { reviewStages } from "../../../../adapters/review/examine/tables.ts";
import { occasionReasons } from "../../../../core/forges/record.ts";
import type { CommandInput } from "../../../../core/platform/item.ts";
import {
  isOpen,
  newResults,
  withholdOpen,
  withResults,
} from "../../../../core/review/examine/entries.ts";
import type { PracticeResult } from "../../../../core/review/examine/review.ts";
import type { ClaimedPractice, RunCommands, RunName } from "../../../../core/review/examine/run.ts";
import { captureName, isStalled } from "../../../../core/review/intake/lease.ts";
import { versionOf } from "../../../../core/review/intake/ordering.ts";
import type { OpenReview } from "../../../../core/review/intake/state.ts";
import { Lease } from "../../platform/deadlines.ts";
import { afterCommit, type CommandHandlers } from "../../platform/kind.ts";
import { tellParts } from "../../platform/parts.ts";
import { absorbChange } from "./events.ts";
import { resettle, retainedRecord } from "./occasions.ts";
import { reselect } from "./requests.ts";
import {
  cancelReview,
  notePulse,
  readPulses,
  replaceReview,
  sendTask,
  spendDailyReview,
} from "./runs.ts";
import { seal } from "./seal.ts";
import { endRun, leaveStalledCalls } from "./setbacks.ts";
import type { WorkStep } from "./step.ts";

const lease = new Lease({
  lost: "This run has ended or been taken over.",
  runOf({ state: { review } }: WorkStep, { reviewId }: RunName) {
    const named = review?.id === reviewId || review?.continues?.includes(reviewId);
    return named && review?.phase !== "waiting" ? review : null;
  },
});

function claimedPractices(step: WorkStep, review: OpenReview): Reading<ClaimedPractice[]> {
  const open = review.entries.filter(isOpen);
  const reusableIds = open
    .filter(({ practice }) => !review.fresh.includes(practice))
    .flatMap(({ practice }) => step.state.latest[practice]?.observationId ?? []);

  return combined([observationsReading(step, reusableIds)], ([earlier]) =>
    open.map(({ practice, versionId, reviewDigest }) => {
      const row = earlier.find(
        (one) => one.practice === practice && one.reviewDigest === reviewDigest,
      );
      const reusable = row && {
        observationId: row.id,
        readFingerprints: row.readFingerprints,
        outcome: row.outcome,
        problems: row.problems,
        refuted: row.refuted ?? undefined,
        examples: row.examples,
        settled: row.settled ?? undefined,
      };
      return { practice, versionId, reusable: reusable ?? null };
    }),
  );
}

/** Keeps ended practices across runs, then seals the review or ends the run if nothing is left. */
async function stage(
  step: WorkStep,
  review: OpenReview,
  offered: PracticeResult[],
  unwritten: Parameters<typeof seal>[4] = {},
): Promise<void> {
  const results = newResults(review.entries, offered);
  const calls = review.calls ?? [];
  if (calls.length === 0) {
    const unanswered = {
      reason: "no_candidate",
      detail: "The run ended without an answer for it.",
    };
    const rest = withholdOpen(withResults(review.entries, results), unanswered);
    return seal(step, review, [...results, ...rest], null, unwritten);
  }

  const { db, item } = step;
  review.entries = withResults(review.entries, results);
  review.progressed ||= results.length > 0;
  review.changedAt = step.now;
  const row = { id: newId("stg"), workspaceId: item.workspaceId, reviewId: review.id };
  step.write(
    db.insert(reviewStages).values({ ...row, epoch: review.epoch, results }),
    updateReview(db, review.id, { ...unwritten, practices: review.entries }),
  );
}

type Failed = CommandInput<RunCommands["failRun"]>;

async function takeNewerHead(step: WorkStep, review: OpenReview, input: Failed): Promise<void> {
  if (input.record) {
    const [name, data] = ["pushed" as const, { record: input.record }];
    const eventId = step.log(name, { head: input.record.head });
    const event = { id: eventId, eventId, name, data, receivedAt: step.now };
    absorbChange(step, name, data, event, await loadWorkspace(step.db, step.item.workspaceId));
    await tellParts(step, event);
  }
  if (step.state.review !== review) return;

  const { record, window } = step.state;
  if (record && window && versionOf(record) !== review.version) return replaceReview(step, review);
  // The forge's own reply lags behind its webhook.
  await endRun(step, review, { cause: "fault", reason: input.reason, detail: input.detail });
}

export const runCommands: CommandHandlers<WorkStep, RunCommands> = {
  claimRun: lease.fenced(async (step, review) => {
    if (review.calls) return lease.stale;
    const [record, practices] = await readAll(
      step.db,
      retainedRecord(step, review.eventId),
      claimedPractices(step, review),
    );
    if (!record) {
      const reason = "occasion_evidence_unavailable";
      cancelReview(step, review, reason, occasionReasons[reason]);
      resettle(step, review.id, { status: "withheld", reason });
      return afterCommit(lease.stale);
    }

    notePulse(step, review, captureName);
    if (review.phase === "sent") {
      Object.assign(review, { phase: "capturing", waitingFor: null });
      const running = { status: "running", stopReason: null, stopDetail: null } as const;
      step.write(updateReview(step.db, review.id, running));
    }
    return { origin: review.origin, record, practices };
  }),

  reselectRun: lease.fenced(async (step, review, { unusable }) => {
    const record = await read(step.db, retainedRecord(step, review.eventId));
    if (review.calls || !record) return lease.stale;

    await reselect(step, review, record, unusable);
    return { practices: await read(step.db, claimedPractices(step, review)) };
  }),

  planRun: lease.fenced(async (step, review, { results, calls, unexamined, captureDigest }) => {
    if (review.calls) return null;

    const called = new Set(calls.flatMap(({ practices }) => practices));
    review.entries = review.entries.map((entry) =>
      isOpen(entry) && called.has(entry.practice) ? { ...entry, status: "running" } : entry,
    );
    review.calls = calls.map((call, place) => ({ ...call, place }));
    Object.assign(review, { phase: "calling", at: step.now });

    const overCap = calls.length > 0 ? await spendDailyReview(step, review) : null;
    if (overCap) review.calls = review.calls.map((call) => ({ ...call, failure: overCap }));
    else for (const { id } of calls) sendTask(step, review, id);

    await stage(step, review, results, { unexamined, captureDigest });
    return null;
  }),

  stageRun: lease.fenced(async (step, review, { callId, results }) => {
    if (!review.calls?.some(({ id }) => id === callId)) return null;

    review.calls = review.calls.filter(({ id }) => id !== callId);
    await stage(step, review, results);
    return null;
  }),

  renewRun: lease.fenced(async (step, review, { callId, waitingFor }) => {
    const open = review.calls?.some(({ id, failure }) => id === callId && !failure);
    if (callId !== null && !open) return lease.stale;

    const stalled = callId && isStalled(review, readPulses(step.local, review), callId, step.now);
    notePulse(step, review, callId ?? captureName);
    if (waitingFor && !review.waitingFor) {
      review.waitingFor = waitingFor;
      step.write(updateReview(step.db, review.id, { stopReason: waitingFor }));
    }
    if (stalled) await leaveStalledCalls(step, review);
    return null;
  }),

  failRun: lease.fenced(async (step, review, input) => {
    const { cause, callId, reason, detail, retryAfterMs } = input;
    if (cause === "replaced") {
      await takeNewerHead(step, review, input);
      return null;
    }

    const failure = { cause, reason, detail, retryAfterMs };
    const call = review.calls?.find(({ id }) => id === callId);
    if (call) call.failure = failure;
    else if (callId === undefined) await endRun(step, review, failure);
    review.changedAt = step.now;
    return null;
  }),
};
