import { isDeepStrictEqual } from "node:util";
import { deflated, inflated } from "../../../../adapters/platform/deflated.ts";
import { withoutAccount, workKind as workKinds } from "../../../../core/forges/record.ts";
import { refuse } from "../../../../core/platform/api/refusal.ts";
import { givesWayAt, reviewDueAt } from "../../../../core/review/intake/lease.ts";
import { versionOf } from "../../../../core/review/intake/ordering.ts";
import {
  initialWorkState,
  type WorkCommands,
  type WorkState,
} from "../../../../core/review/intake/state.ts";
import { earliest } from "../../platform/deadlines.ts";
import type { CommandHandlers, ItemKind, LocalValues } from "../../platform/kind.ts";
import { withParts } from "../../platform/parts.ts";
import { forgetEarlier } from "./drafts.ts";
import { absorbEvents, loggedData } from "./events.ts";
import { reachEdge, requestReview } from "./requests.ts";
import { runCommands } from "./run-commands.ts";
import { cancelReview, endWithoutRecord, readPulses, replaceReview, resumeReview } from "./runs.ts";
import { chaseSilentTasks, giveWay } from "./setbacks.ts";
import type { WorkPart, WorkStep } from "./step.ts";
import { askToVouch } from "./vouching.ts";

/** A window that waits for a review in progress, or to hear who its author is, has no deadline. */
function windowDueAt({ window, review, vouching }: WorkState): number {
  return !window || (window.blocked && review) || vouching?.dueAt ? Infinity : window.closesAt;
}

function runDueAt({ review }: WorkState, local: LocalValues): number {
  return review ? reviewDueAt(review, readPulses(local, review)) : Infinity;
}

function givingWayAt({ review, record, window }: WorkState): number {
  const outdated = review && record && window && versionOf(record) !== review.version;
  return outdated ? givesWayAt(review, window) : Infinity;
}

async function advance(step: WorkStep): Promise<void> {
  const { state, local, now } = step;
  const { review, record, window } = state;
  if (review && givingWayAt(state) <= now) {
    await giveWay(step, review);
  } else if (review && runDueAt(state, local) <= now) {
    if (review.phase !== "waiting") await chaseSilentTasks(step, review);
    else if (window && record && versionOf(record) !== review.version) replaceReview(step, review);
    else await resumeReview(step, review);
  }
  askToVouch(step);
  if (windowDueAt(state) <= now) await reachEdge(step);
}

/** A review of a record that names the person ends, since its answers would record them again. */
function forgetInReviews(step: WorkStep, accountId: string): void {
  const { window, review } = step.state;
  forgetEarlier(step);
  if (window?.record) window.record = withoutAccount(window.record, accountId);

  const { record } = review ?? {};
  const apart = record && isDeepStrictEqual(record, withoutAccount(record, accountId));
  if (review && !apart) endWithoutRecord(step, review);
}

const commands: CommandHandlers<WorkStep, WorkCommands> = {
  ...runCommands,
  requestReview,
  currentRecord: (step) => step.state.record,

  forgetAccount(step, { accountId }) {
    const { state } = step;
    state.record &&= withoutAccount(state.record, accountId);
    if (state.record) step.describe({ title: state.record.title, url: state.record.url });
    state.formerPeople &&= state.formerPeople.filter(({ id }) => id !== accountId);
    forgetInReviews(step, accountId);
    for (const [part, own] of step.parts) part.forget?.(own, accountId);
    return null;
  },

  cancelReview(step, { reviewId, by }) {
    const { review } = step.state;
    if (review?.id !== reviewId) {
      return refuse("conflict", "review_ended", "This review has already been sealed or ended.");
    }
    step.log("cancellation_requested", { reviewId }, by);
    cancelReview(step, review, "cancelled", "A member cancelled the review.");
    return null;
  },
};

/** `latest` names an observation for every practice, and is half of an ended item's row. */
function stored(state: WorkState): unknown {
  return Object.keys(state.latest).length > 0
    ? { ...state, latest: deflated(state.latest) }
    : state;
}

function opened(stored: unknown): WorkState {
  const state = stored as WorkState;
  return typeof state.latest === "string" ? { ...state, latest: inflated(state.latest) } : state;
}

/** Anything that is reviewed one version at a time: a pull request, an issue, a document. */
export function workKind(parts: Record<string, WorkPart<unknown>>): ItemKind<WorkState> {
  return withParts(
    {
      names: workKinds.options,
      initial: initialWorkState,
      stored,
      opened,
      holder: (state) => state.parts,
      shown: (step) => ({
        get record() {
          return step.state.record;
        },
        get work() {
          return step.state;
        },
      }),
      commands,
      absorb: absorbEvents,
      logged: loggedData,
      bundlesEvents: true,
      dueAt: (state, local) =>
        earliest(
          windowDueAt(state),
          runDueAt(state, local),
          givingWayAt(state),
          state.vouching?.dueAt,
        ),
      advance,
    },
    parts,
  );
}
