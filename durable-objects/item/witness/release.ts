import { eq } from "drizzle-orm";
import { newId } from "../../../adapters/platform/ids.ts";
import { releases } from "../../../adapters/records/releases/tables.ts";
import type { WitnessedProject } from "../../../adapters/records/witness/project.ts";
import { isRefusal, type Refusal, refuse } from "../../../core/api/refusal.ts";
import { reportsInfeasible } from "../../../core/door/claims.ts";
import {
  awaitsMerge,
  type Release,
  type ReleaseOrder,
  type ReleaseSight,
  type ReleaseState,
  releaseFacts,
  releaseTask,
  viewRelease,
} from "../../../core/releases/release.ts";
import { referenceOf } from "../../../core/requirements/words.ts";
import type { WitnessCommands } from "../../../core/witness/commands.ts";
import { answered, asked, newPoll, prompted } from "../../../core/witness/polling.ts";
import type { WitnessState } from "../../../core/witness/state.ts";
import type { Actor } from "../../../core/workspaces/access.ts";
import type { RequirementPart } from "../requirements/part.ts";
import type { WitnessTurn } from "./door.ts";

const minuteMs = 60_000;
const takenForMs = 5 * minuteMs;
const mergePause = { longestPauseMs: 60 * minuteMs };
const livePause = { longestPauseMs: 5 * minuteMs };
const liveWatchMs = 7 * 24 * 60 * minuteMs;

function save(turn: WitnessTurn, release: Release, changes: Partial<Release>, by?: Actor): void {
  const moved = changes.state !== undefined && changes.state !== release.state;
  const before = JSON.stringify(releaseFacts(release));
  Object.assign(release, changes);
  if (release.state !== "taken") release.taken = null;
  if (JSON.stringify(releaseFacts(release)) === before) return;

  release.updatedAt = turn.now;
  const set = releaseFacts(release);
  const row = { ...set, workspaceId: turn.item.workspaceId, projectId: turn.requirement.projectId };
  turn.write(turn.db.insert(releases).values(row).onConflictDoUpdate({ target: releases.id, set }));
  if (moved) turn.log("release_moved", { releaseId: release.id, state: release.state }, by);
}

export async function startRelease(
  turn: WitnessTurn,
  project: WitnessedProject,
  constat: number,
  patch: string | null,
): Promise<void> {
  const { id: requirementId, number, attempt } = turn.requirement;
  const { head = null, pullRequest = null } = attempt ?? {};
  const release: Release = {
    ...{
      id: newId("rel"),
      requirementId,
      reference: referenceOf(number),
      constat,
      pullRequest,
      head,
      patch,
    },
    ...{
      state: "queued",
      reason: null,
      mergeCommit: null,
      liveCommit: null,
    },
    ...{ taken: null, mergedAt: null, updatedAt: 0, poll: newPoll(turn.now) },
  };
  turn.state.release = release;

  const empty = head === null || (attempt !== null && reportsInfeasible(attempt));
  if (project.connectionId === null || empty) {
    const reason = empty
      ? "The attempt offered no change to merge."
      : "The project has no forge to observe.";
    save(turn, release, { state: "waived", reason, poll: newPoll(null) });
    if (turn.requirement.settled === null) await turn.apply({ name: "settled", how: "waived" });
  } else if (pullRequest === null) {
    save(turn, release, {
      state: "waiting_for_person",
      reason: "The attempt has no pull request to merge.",
    });
  } else {
    save(turn, release, { updatedAt: turn.now });
  }
}

export function promptRelease({ state: { release }, requirement, now }: WitnessTurn): void {
  const over = release?.state === "live" || release?.state === "waived";
  if (release && !over && requirement.state === "verified")
    release.poll = prompted(release.poll, now);
}

export function releaseDueAt(release: Release | null): number {
  return Math.min(release?.poll.dueAt ?? Infinity, release?.taken?.until ?? Infinity);
}

export function advanceRelease(turn: WitnessTurn, release: Release): void {
  const { now, requirement } = turn;
  if (release.taken && release.taken.until <= now)
    save(turn, release, { state: "queued", reason: null });
  if ((release.poll.dueAt ?? Infinity) > now) return;

  release.poll = asked(release.poll, now);
  const payload: ReleaseOrder = {
    requirementId: requirement.id,
    releaseId: release.id,
    number: release.poll.number,
  };
  const key = `${release.id}/${payload.number}`;
  turn.dispatch(releaseTask, { sandbox: `witness/${requirement.id}`, key, payload });
}

/** Takes what was seen, and says how soon to look again. */
async function takeSight(
  turn: WitnessTurn,
  release: Release,
  sight: ReleaseSight,
): Promise<typeof mergePause | null> {
  const watchingLive = (): boolean => turn.now < (release.mergedAt ?? 0) + liveWatchMs;

  if (sight.saw === "nothing") {
    if (release.state !== "merged") return awaitsMerge(release.state) ? mergePause : null;
    save(turn, release, { reason: sight.detail });
    return watchingLive() ? livePause : null;
  }

  if (sight.saw === "merged") {
    const { mergeCommit, liveCommit, notLive: reason } = sight;
    const mergedAt = release.mergedAt ?? turn.now;
    save(turn, release, { state: "merged", mergeCommit, mergedAt, reason });
    if (liveCommit) save(turn, release, { state: "live", liveCommit });
    if (turn.requirement.settled === null) await turn.apply({ name: "settled", how: "merged" });
    return reason !== null && watchingLive() ? livePause : null;
  }

  if (sight.saw === "open") {
    const reopened = release.state === "refused" ? { state: "queued" as const, reason: null } : {};
    save(turn, release, { head: sight.head, ...reopened });
    return mergePause;
  }

  if (sight.saw === "closed") {
    save(turn, release, {
      state: "refused",
      reason: "The pull request was closed without a merge.",
    });
    return null;
  }

  const reason = "The patch is no longer the one that was accepted.";
  save(turn, release, { state: "refused", reason });
  await turn.apply({ name: "release_refused", reason, attemptId: newId("att"), head: sight.head });
  return null;
}

function releaseIn(
  turn: WitnessTurn,
  releaseId: string,
  states: ReleaseState[],
): Release | Refusal {
  const { release } = turn.state;
  const current = release?.id === releaseId && turn.requirement.state === "verified";
  if (current && states.includes(release.state)) return release;

  const state = current ? release.state : "refused";
  const detail = current
    ? `The release is ${state}; this needs it ${states.join(" or ")}.`
    : "The release was refused, and its change is being judged again.";
  return refuse("conflict", "release_moved", detail, { state });
}

type ReleaseCommands = Pick<
  WitnessCommands,
  Extract<keyof WitnessCommands, `${string}Release${string}`>
>;

export const releaseCommands: RequirementPart<WitnessState, ReleaseCommands>["commands"] = {
  async reportReleaseSight(turn, { releaseId, number, sight }) {
    const { release } = turn.state;
    if (release?.id !== releaseId || !release.poll.awaited || release.poll.number !== number)
      return null;

    const again = await takeSight(turn, release, sight);
    const over = turn.requirement.state !== "verified" || release.state === "live";
    release.poll = over ? newPoll(null) : answered(release.poll, turn.now, again);
    return null;
  },

  takeRelease(turn, { releaseId, by }) {
    const release = releaseIn(turn, releaseId, ["queued"]);
    if (isRefusal(release)) return release;
    save(
      turn,
      release,
      { state: "taken", reason: null, taken: { by: by.id, until: turn.now + takenForMs } },
      by,
    );
    return viewRelease(release);
  },

  reportRelease(turn, { releaseId, by, outcome, reason = null }) {
    // The forge's webhook often outruns the runner that did the merge.
    const release = releaseIn(turn, releaseId, ["taken", "merged", "live"]);
    if (isRefusal(release)) return release;
    if (release.state !== "taken") return viewRelease(release);
    if (release.taken?.by !== by.id)
      return refuse("conflict", "release_moved", "Another runner has taken this release.");

    const state = {
      merge_requested: "taken",
      waiting_for_person: "waiting_for_person",
      handed_back: "queued",
    } as const;
    save(turn, release, { state: state[outcome], reason }, by);
    promptRelease(turn);
    return viewRelease(release);
  },

  requeueRelease(turn, { releaseId, by }) {
    const release = releaseIn(turn, releaseId, ["waiting_for_person"]);
    if (isRefusal(release)) return release;
    if (release.pullRequest === null)
      return refuse("conflict", "no_pull_request", "The attempt has no pull request to merge.");
    save(turn, release, { state: "queued", reason: null }, by);
    return viewRelease(release);
  },

  async waiveRelease(turn, { releaseId, by, reason }) {
    const release = releaseIn(turn, releaseId, ["queued", "waiting_for_person", "refused"]);
    if (isRefusal(release)) return release;
    save(turn, release, { state: "waived", reason: null, poll: newPoll(null) }, by);
    // A person's words go in the row alone, where erasure finds them. A waived release never moves again.
    turn.write(
      turn.db.update(releases).set({ reason, waivedBy: by.id }).where(eq(releases.id, release.id)),
    );
    const refusal = await turn.apply({ name: "settled", how: "waived" }, by);
    return refusal ?? viewRelease({ ...release, reason });
  },
};
