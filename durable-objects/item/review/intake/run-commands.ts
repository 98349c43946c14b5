import { newId } from "../../../../adapters/platform/ids.ts";
import { loadWorkspace } from "../../../../adapters/platform/workspaces.ts";
import { loadObservations, updateReview } from "../../../../adapters/review/examine/reviews.ts";
import { reviewStages } from "../../../../adapters/review/examine/tables.ts";
import { occasionReasons } from "../../../../core/forges/record.ts";
import { type Refusal, refuse } from "../../../../core/platform/api/refusal.ts";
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
import type { OpenReview, WorkState } from "../../../../core/review/intake/state.ts";
import { afterCommit, type CommandHandlers } from "../../platform/kind.ts";
import { tellParts } from "../../work-parts.ts";
import { cancelReview, replaceReview } from "./cancel.ts";
import { spendDailyReview } from "./daily-cap.ts";
import { absorbChange } from "./events.ts";
import { resettle, retainedRecord, type WorkTurn } from "./occasions.ts";
import { notePulse, readPulses, sendTask } from "./runs.ts";
import { seal } from "./seal.ts";
import { endRun, leaveStalledCalls } from "./setbacks.ts";

const staleEpoch = refuse("conflict", "stale_epoch", "This run has ended or been taken over.");

/** Wraps a command so that it runs only for the review's present epoch. */
function fenced<Input extends RunName, Reply>(
  command: (turn: WorkTurn, review: OpenReview, input: Input) => Promise<Reply>,
): (turn: WorkTurn, input: Input) => Promise<Reply | Refusal> {
  return async (turn, given) => {
    const { review } = turn.state;
    const handedOn = review?.continues?.includes(given.reviewId);
    const input = review && handedOn ? { ...given, reviewId: review.id } : given;
    const live = review?.id === input.reviewId && review.epoch === input.epoch;
    return live && review.phase !== "waiting" ? command(turn, review, input) : staleEpoch;
  };
}

async function claimedPractices(turn: WorkTurn, review: OpenReview): Promise<ClaimedPractice[]> {
  const open = review.entries.filter(isOpen);
  const reusableIds = open.flatMap(({ practice, reviewDigest }) => {
    const latest = turn.state.latest[practice];
    const current = latest?.reviewDigest === reviewDigest && !review.fresh.includes(practice);
    return current ? latest.observationId : [];
  });
  const earlier = await loadObservations(turn.db, reusableIds);

  return open.map(({ practice, versionId }) => {
    const row = earlier.find((observation) => observation.practice === practice);
    const reusable = row && {
      observationId: row.id,
      readFingerprints: row.readFingerprints,
      problems: row.problems,
    };
    return { practice, versionId, reusable: reusable ?? null };
  });
}

/** Keeps ended practices across runs, then seals the review or ends the run if nothing is left. */
async function stage(
  turn: WorkTurn,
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
    return seal(turn, review, [...results, ...rest], null, unwritten);
  }

  const { db, item } = turn;
  review.entries = withResults(review.entries, results);
  review.progressed ||= results.length > 0;
  review.changedAt = turn.now;
  const row = { id: newId("stg"), workspaceId: item.workspaceId, reviewId: review.id };
  turn.write(
    db.insert(reviewStages).values({ ...row, epoch: review.epoch, results }),
    updateReview(db, review.id, { ...unwritten, practices: review.entries }),
  );
}

type Failed = CommandInput<RunCommands["failRun"]>;

async function takeNewerHead(turn: WorkTurn, review: OpenReview, input: Failed): Promise<void> {
  if (input.record) {
    const [name, data] = ["pushed" as const, { record: input.record }];
    const eventId = turn.log(name, { head: input.record.head });
    const event = { id: eventId, eventId, name, data, receivedAt: turn.now };
    absorbChange(turn, name, data, event, await loadWorkspace(turn.db, turn.item.workspaceId));
    await tellParts(turn, event);
  }
  if (turn.state.review !== review) return;

  const { record, window } = turn.state;
  if (record && window && versionOf(record) !== review.version) return replaceReview(turn, review);
  // The forge's own reply lags behind its webhook.
  await endRun(turn, review, { cause: "fault", reason: input.reason, detail: input.detail });
}

export const runCommands: CommandHandlers<WorkState, RunCommands> = {
  claimRun: fenced(async (turn, review) => {
    if (review.calls) return staleEpoch;
    const [record, practices] = await Promise.all([
      retainedRecord(turn, review.eventId),
      claimedPractices(turn, review),
    ]);
    if (!record) {
      const reason = "occasion_evidence_unavailable";
      cancelReview(turn, review, reason, occasionReasons[reason]);
      resettle(turn, review.id, { status: "withheld", reason });
      return afterCommit(staleEpoch);
    }

    notePulse(turn, review, captureName);
    if (review.phase === "sent") {
      Object.assign(review, { phase: "capturing", waitingFor: null });
      const running = { status: "running", stopReason: null, stopDetail: null } as const;
      turn.write(updateReview(turn.db, review.id, running));
    }
    return { origin: review.origin, record, practices };
  }),

  planRun: fenced(async (turn, review, { results, calls, unexamined, captureDigest }) => {
    if (review.calls) return null;

    const called = new Set(calls.flatMap(({ practices }) => practices));
    review.entries = review.entries.map((entry) =>
      isOpen(entry) && called.has(entry.practice) ? { ...entry, status: "running" } : entry,
    );
    review.calls = calls.map((call, place) => ({ ...call, place }));
    Object.assign(review, { phase: "calling", at: turn.now });

    const overCap = calls.length > 0 ? await spendDailyReview(turn, review) : null;
    if (overCap) review.calls = review.calls.map((call) => ({ ...call, failure: overCap }));
    else for (const { id } of calls) sendTask(turn, review, id);

    await stage(turn, review, results, { unexamined, captureDigest });
    return null;
  }),

  stageRun: fenced(async (turn, review, { callId, results }) => {
    if (!review.calls?.some(({ id }) => id === callId)) return null;

    review.calls = review.calls.filter(({ id }) => id !== callId);
    await stage(turn, review, results);
    return null;
  }),

  renewRun: fenced(async (turn, review, { callId, waitingFor }) => {
    const open = review.calls?.some(({ id, failure }) => id === callId && !failure);
    if (callId !== null && !open) return staleEpoch;

    const stalled = callId && isStalled(review, readPulses(turn.local, review), callId, turn.now);
    notePulse(turn, review, callId ?? captureName);
    if (waitingFor && !review.waitingFor) {
      review.waitingFor = waitingFor;
      turn.write(updateReview(turn.db, review.id, { stopReason: waitingFor }));
    }
    if (stalled) await leaveStalledCalls(turn, review);
    return null;
  }),

  failRun: fenced(async (turn, review, input) => {
    const { cause, callId, reason, detail, retryAfterMs } = input;
    if (cause === "replaced") {
      await takeNewerHead(turn, review, input);
      return null;
    }

    const failure = { cause, reason, detail, retryAfterMs };
    const call = review.calls?.find(({ id }) => id === callId);
    if (call) call.failure = failure;
    else if (callId === undefined) await endRun(turn, review, failure);
    review.changedAt = turn.now;
    return null;
  }),
};
