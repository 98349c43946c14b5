import { combined, type Reading, read, readAll } from "../../../../adapters/platform/database.ts";
import { workspaceReading } from "../../../../adapters/platform/workspaces.ts";
import { updateReview } from "../../../../adapters/review/examine/reviews.ts";
import { surroundingsReading } from "../../../../adapters/review/examine/surroundings.ts";
import { versionsReading } from "../../../../adapters/review/practices/practices.ts";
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
import { addToDraft, type Captured, earlierReading } from "./drafts.ts";
import { absorbChange } from "./events.ts";
import { retainedRecord } from "./occasions.ts";
import { reselect } from "./requests.ts";
import {
  endWithoutRecord,
  notePulse,
  readPulses,
  replaceReview,
  revise,
  running,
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
  const versionIds = open.map(({ versionId }) => versionId);
  const readings = [
    earlierReading(step, review),
    versionsReading(step.db, step.item.workspaceId, versionIds),
  ] as const;

  return combined(readings, ([earlier, versions]) =>
    open.map(({ practice, versionId, reviewDigest }) => {
      const latest = earlier.get(step.state.latest[practice]?.observationId ?? "");
      const current = latest?.reviewDigest === reviewDigest && !review.fresh.includes(practice);
      const row = current ? latest : undefined;
      const reusable = row && {
        observationId: row.id,
        readFingerprints: row.readFingerprints,
        outcome: row.outcome,
        problems: row.problems,
        refuted: row.refuted ?? undefined,
        examples: row.examples,
        settled: row.settled ?? undefined,
      };
      const definition = versions.get(versionId)?.definition ?? null;
      return { practice, versionId, definition, reusable: reusable ?? null };
    }),
  );
}

/** What the review's row must be told, if this is the first that is written of its run. */
function begin(review: OpenReview): typeof running | null {
  if (review.phase !== "sent") return null;
  Object.assign(review, { phase: "capturing", waitingFor: null });
  return running;
}

/** Keeps ended practices across runs, then seals the review or ends the run if nothing is left. */
async function stage(
  step: WorkStep,
  review: OpenReview,
  offered: PracticeResult[],
  captured: Captured = {},
): Promise<void> {
  const results = newResults(review.entries, offered);
  const calls = review.calls ?? [];
  if (calls.length === 0) {
    const unanswered = {
      reason: "no_candidate",
      detail: "The run ended without an answer for it.",
    };
    const rest = withholdOpen(withResults(review.entries, results), unanswered);
    return seal(step, review, [...results, ...rest], null, captured);
  }

  review.entries = withResults(review.entries, results);
  review.progressed ||= results.length > 0;
  review.changedAt = step.now;
  addToDraft(step, review, results, captured);
  const changes = { ...captured, ...begin(review), practices: review.entries };
  review.phase = "calling";
  revise(step, review.id, changes);
}

type Failed = CommandInput<RunCommands["failRun"]>;

async function takeNewerHead(step: WorkStep, review: OpenReview, input: Failed): Promise<void> {
  if (input.record) {
    const [name, data] = ["pushed" as const, { record: input.record }];
    const eventId = step.log(name, { head: input.record.head });
    const event = { id: eventId, eventId, name, data, receivedAt: step.now };
    const settings = await step.settings(workspaceReading(step.db, step.item.workspaceId));
    absorbChange(step, name, data, event, settings);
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
    const { db, item } = step;
    const [record, practices, surroundings] = await readAll(
      db,
      retainedRecord(step, review),
      claimedPractices(step, review),
      surroundingsReading(db, item.workspaceId, item.projectId),
    );
    if (!record) {
      endWithoutRecord(step, review);
      return afterCommit(lease.stale);
    }

    notePulse(step, review, captureName);
    return { origin: review.origin, record, practices, surroundings };
  }),

  eventUnderReview: ({ state }) => state.review?.eventId ?? null,

  reselectRun: lease.fenced(async (step, review, { unusable }) => {
    const record = await read(step.db, retainedRecord(step, review));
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
    review.at = step.now;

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
    if (begin(review)) step.write(updateReview(step.db, review.id, running));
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
