import { withoutAccount, workKind as workKinds } from "../../../../core/forges/record.ts";
import { refuse } from "../../../../core/platform/api/refusal.ts";
import { reviewDueAt } from "../../../../core/review/intake/lease.ts";
import { versionOf } from "../../../../core/review/intake/ordering.ts";
import {
  initialWorkState,
  type WorkCommands,
  type WorkState,
} from "../../../../core/review/intake/state.ts";
import type { ItemKind, LocalValues } from "../../platform/kind.ts";
import { advanceParts, forgetInParts, partCommands, partsDueAt } from "../../work-parts.ts";
import { cancelReview, replaceReview } from "./cancel.ts";
import { resumeReview } from "./daily-cap.ts";
import { absorbEvents, loggedData } from "./events.ts";
import type { WorkTurn } from "./occasions.ts";
import { reachEdge, requestReview } from "./requests.ts";
import { runCommands } from "./run-commands.ts";
import { readPulses } from "./runs.ts";
import { chaseSilentTasks } from "./setbacks.ts";
import { askToVouch } from "./vouching.ts";

/** A window that waits for a review in progress, or to hear who its author is, has no deadline. */
function windowDueAt({ window, review, vouching }: WorkState): number {
  return !window || (window.blocked && review) || vouching?.dueAt ? Infinity : window.closesAt;
}

function runDueAt({ review }: WorkState, local: LocalValues): number {
  return review ? reviewDueAt(review, readPulses(local, review)) : Infinity;
}

async function advance(turn: WorkTurn): Promise<void> {
  const { state, local, now } = turn;
  const { review, record, window } = state;
  if (review && runDueAt(state, local) <= now) {
    if (review.phase !== "waiting") await chaseSilentTasks(turn, review);
    else if (window && record && versionOf(record) !== review.version) replaceReview(turn, review);
    else await resumeReview(turn, review);
  }
  askToVouch(turn);
  if (windowDueAt(state) <= now) await reachEdge(turn);
  await advanceParts(turn);
}

/** Anything that is reviewed one version at a time: a pull request, an issue, a document. */
export const workKind: ItemKind<WorkState, WorkCommands> = {
  names: workKinds.options,
  initial: initialWorkState,
  absorb: absorbEvents,
  logged: loggedData,
  advance,

  dueAt(state, local) {
    const dueAt = Math.min(
      windowDueAt(state),
      runDueAt(state, local),
      partsDueAt(state, local),
      state.vouching?.dueAt ?? Infinity,
    );
    return dueAt === Infinity ? null : dueAt;
  },

  commands: {
    ...partCommands,
    ...runCommands,
    requestReview,
    currentRecord: (turn) => turn.state.record,

    forgetAccount(turn, { accountId }) {
      const { state } = turn;
      state.record &&= withoutAccount(state.record, accountId);
      if (state.record) turn.describe({ title: state.record.title, url: state.record.url });
      forgetInParts(turn, accountId);
      return null;
    },

    cancelReview(turn, { reviewId, by }) {
      const { review } = turn.state;
      if (review?.id !== reviewId) {
        return refuse("conflict", "review_ended", "This review has already been sealed or ended.");
      }
      turn.log("cancellation_requested", { reviewId }, by);
      cancelReview(turn, review, "cancelled", "A member cancelled the review.");
      return null;
    },
  },
};
