import { eq } from "drizzle-orm";
import { newId } from "../../../adapters/platform/ids.ts";
import type { WitnessedProject } from "../../../adapters/witness/doors.ts";
import { releases } from "../../../adapters/witness/verdict-tables.ts";
import { referenceOf } from "../../../core/ledger/requirements/words.ts";
import type { Actor } from "../../../core/platform/access.ts";
import { isRefusal, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import type { WitnessCommands } from "../../../core/witness/commands.ts";
import type { Dossier } from "../../../core/witness/door/door.ts";
import { answered, asked, newPoll, prompted } from "../../../core/witness/polling.ts";
import {
  awaitsMerge,
  type Release,
  type ReleaseOrder,
  type ReleaseReport,
  type ReleaseSight,
  type ReleaseState,
  releaseFacts,
  releaseTask,
  strayTarget,
  viewRelease,
} from "../../../core/witness/release.ts";
import type { WitnessState } from "../../../core/witness/state.ts";
import type { RequirementPart } from "../ledger/part.ts";
import { projectOf, type WitnessTurn } from "./door.ts";

const minuteMs = 60_000;
const takenForMs = 5 * minuteMs;
const mergePause = { longestPauseMs: 60 * minuteMs };
const livePause = { longestPauseMs: 5 * minuteMs };
/** Gitea says to try later of a conflict too, so at some point a person must look. */
const deferralsAllowed = 4;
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
  dossier: Dossier,
  patch: string | null,
): Promise<void> {
  const { id: requirementId, number, attempt } = turn.requirement;
  const { head = null, pullRequest = null } = attempt ?? {};
  const release: Release = {
    id: newId("rel"),
    requirementId,
    reference: referenceOf(number),
    constat,
    pullRequest,
    head,
    patch,
    state: "queued",
    reason: null,
    mergeCommit: null,
    liveCommit: null,
    taken: null,
    mergedAt: null,
    updatedAt: 0,
    poll: newPoll(turn.now),
  };
  release.target = dossier.pullRequest?.target;
  turn.state.release = release;

  const empty = head === null;
  const stray = strayTarget(dossier.pullRequest);
  if (turn.requirement.state === "not_done") {
    const reason = "Not done, agreed: there is nothing to merge.";
    save(turn, release, { state: "waived", reason, poll: newPoll(null) });
  } else if (project.connectionId === null || empty) {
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
  } else if (stray) {
    save(turn, release, { state: "waiting_for_person", reason: stray, astray: true });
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
    if (release.state !== "merged")
      return awaitsMerge(release.state) || release.astray ? mergePause : null;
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
    const { head, target, stray } = sight;
    if (stray) save(turn, release, { state: "waiting_for_person", reason: stray });
    else if (release.state === "refused" || release.astray)
      save(turn, release, { state: "queued", reason: null });
    save(turn, release, { head, target, astray: !!stray });
    return mergePause;
  }

  if (sight.saw === "merged_elsewhere") {
    const reason = `The pull request was merged into ${sight.target}, and ${sight.workBranch} does not hold that merge.`;
    save(turn, release, { state: "refused", reason, astray: true });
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
    : "The release is over, and its requirement has moved on.";
  return refuse("conflict", "release_moved", detail, { state });
}

function afterReport(
  { deferrals = 0 }: Release,
  { outcome, reason: said }: ReleaseReport,
): Partial<Release> {
  const reason = said ?? null;
  if (outcome === "merge_requested") return { reason, deferrals: 0 };
  if (outcome === "handed_back") return { state: "queued", reason };
  if (outcome === "waiting_for_person") return { state: outcome, reason, deferrals: 0 };
  if (deferrals < deferralsAllowed) return { state: "queued", reason, deferrals: deferrals + 1 };

  const stuck = "The forge keeps saying to try later, as it does of a conflict.";
  return { state: "waiting_for_person", reason: `${stuck} ${reason ?? ""}`.trim(), deferrals: 0 };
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

  async takeRelease(turn, { releaseId, by }) {
    const release = releaseIn(turn, releaseId, ["queued"]);
    if (isRefusal(release)) return release;
    save(
      turn,
      release,
      { state: "taken", reason: null, taken: { by: by.id, until: turn.now + takenForMs } },
      by,
    );
    return { ...viewRelease(release), targetBranch: (await projectOf(turn)).targetBranch };
  },

  reportRelease(turn, { releaseId, by, ...report }) {
    // The forge's webhook often outruns the runner that did the merge.
    const release = releaseIn(turn, releaseId, ["taken", "merged", "live"]);
    if (isRefusal(release)) return release;
    if (release.state !== "taken") return viewRelease(release);
    if (release.taken?.by !== by.id)
      return refuse("conflict", "release_moved", "Another runner has taken this release.");

    save(turn, release, afterReport(release, report), by);
    promptRelease(turn);
    return viewRelease(release);
  },

  requeueRelease(turn, { releaseId, by }) {
    const release = releaseIn(turn, releaseId, ["waiting_for_person"]);
    if (isRefusal(release)) return release;
    if (release.pullRequest === null)
      return refuse("conflict", "no_pull_request", "The attempt has no pull request to merge.");
    if (release.astray) return refuse("conflict", "other_branch", release.reason ?? "");
    save(turn, release, { state: "queued", reason: null }, by);
    return viewRelease(release);
  },

  async abandonRelease(turn, { releaseId, by }) {
    const release = releaseIn(turn, releaseId, ["refused"]);
    if (isRefusal(release)) return release;

    const { head } = release;
    const reason = release.reason ?? "Its release was refused.";
    release.poll = newPoll(null);
    const refusal =
      (await turn.apply({ name: "release_refused", reason, attemptId: newId("att"), head }, by)) ??
      (await turn.apply({ name: "blocked", category: "pull_request_closed", summary: reason }, by));
    return refusal ?? viewRelease(release);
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
