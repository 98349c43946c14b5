import { eq } from "drizzle-orm";
import { releases } from "../../../adapters/ledger/outcome-tables.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import type { WitnessedProject } from "../../../adapters/witness/doors.ts";
import type { ReleaseState } from "../../../core/ledger/requirements/requirement.ts";
import { referenceOf } from "../../../core/ledger/requirements/words.ts";
import type { Actor } from "../../../core/platform/access.ts";
import { isRefusal, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { stateInWords } from "../../../core/platform/glossary.ts";
import { dayMs, hourMs, minuteMs } from "../../../core/platform/time.ts";
import type { WitnessCommands } from "../../../core/witness/commands.ts";
import type { Dossier } from "../../../core/witness/door/door.ts";
import { answered, asked, newPoll, prompted, resending } from "../../../core/witness/polling.ts";
import {
  awaitsMerge,
  type Release,
  type ReleaseOrder,
  type ReleaseReport,
  type ReleaseSight,
  releaseFacts,
  releaseTask,
  strayTarget,
  viewRelease,
} from "../../../core/witness/release.ts";
import type { WitnessState } from "../../../core/witness/state.ts";
import type { RequirementPart } from "../ledger/step.ts";
import { earliest, isDue, untilAnswered } from "../platform/deadlines.ts";
import { projectOf, type WitnessStep } from "./door.ts";

const askAboutRelease = untilAnswered(releaseTask, resending);

const takenForMs = 5 * minuteMs;
const mergePause = { longestPauseMs: hourMs };
const livePause = { longestPauseMs: 5 * minuteMs };
/** Gitea says to try later of a conflict too, so at some point a person must look. */
const deferralsAllowed = 4;
const liveWatchMs = 7 * dayMs;

function save(step: WitnessStep, release: Release, changes: Partial<Release>, by?: Actor): void {
  const moved = changes.state !== undefined && changes.state !== release.state;
  const before = JSON.stringify(releaseFacts(release));
  Object.assign(release, changes);
  if (release.state !== "taken") release.taken = null;
  if (JSON.stringify(releaseFacts(release)) === before) return;

  release.updatedAt = step.now;
  const set = releaseFacts(release);
  const row = { ...set, workspaceId: step.item.workspaceId, projectId: step.requirement.projectId };
  step.write(step.db.insert(releases).values(row).onConflictDoUpdate({ target: releases.id, set }));
  if (moved) step.log("release_moved", { releaseId: release.id, state: release.state }, by);
}

export async function startRelease(
  step: WitnessStep,
  project: WitnessedProject,
  constat: number,
  dossier: Dossier,
  patch: string | null,
): Promise<void> {
  const { id: requirementId, number, attempt } = step.requirement;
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
    poll: newPoll(step.now),
  };
  release.target = dossier.pullRequest?.target;
  step.state.release = release;

  const empty = head === null;
  const stray = strayTarget(dossier.pullRequest);
  if (step.requirement.state === "not_done") {
    const reason = "Not done, agreed: there is nothing to merge.";
    save(step, release, { state: "waived", reason, poll: newPoll(null) });
  } else if (project.connectionId === null || empty) {
    const reason = empty
      ? "The attempt offered no change to merge."
      : "The project has no forge to observe.";
    save(step, release, { state: "waived", reason, poll: newPoll(null) });
    if (step.requirement.settled === null) await step.apply({ name: "settled", how: "waived" });
  } else if (pullRequest === null) {
    save(step, release, {
      state: "waiting_for_person",
      reason: "The attempt has no pull request to merge.",
    });
  } else if (stray) {
    save(step, release, { state: "waiting_for_person", reason: stray, astray: true });
  } else {
    save(step, release, { updatedAt: step.now });
  }
}

export function promptRelease({ state: { release }, requirement, now }: WitnessStep): void {
  const over = release?.state === "live" || release?.state === "waived";
  if (release && !over && requirement.state === "verified")
    release.poll = prompted(release.poll, now);
}

export function releaseDueAt(release: Release | null): number | null {
  return earliest(release?.poll.dueAt, release?.taken?.until);
}

export function advanceRelease(step: WitnessStep, release: Release): void {
  const { now, requirement } = step;
  if (release.taken && release.taken.until <= now)
    save(step, release, { state: "queued", reason: null });
  if (!isDue(release.poll.dueAt, now)) return;

  release.poll = asked(release.poll);
  const payload: ReleaseOrder = {
    requirementId: requirement.id,
    releaseId: release.id,
    number: release.poll.number,
  };
  const key = `${release.id}/${payload.number}`;
  release.poll.dueAt = askAboutRelease(step, {
    sandbox: `witness/${requirement.id}`,
    key,
    payload,
  });
}

/** Takes what was seen, and says how soon to look again. */
async function takeSight(
  step: WitnessStep,
  release: Release,
  sight: ReleaseSight,
): Promise<typeof mergePause | null> {
  const watchingLive = (): boolean => step.now < (release.mergedAt ?? 0) + liveWatchMs;

  if (sight.saw === "nothing") {
    if (release.state !== "merged")
      return awaitsMerge(release.state) || release.astray ? mergePause : null;
    save(step, release, { reason: sight.detail });
    return watchingLive() ? livePause : null;
  }

  if (sight.saw === "merged") {
    const { mergeCommit, liveCommit, notLive: reason } = sight;
    const mergedAt = release.mergedAt ?? step.now;
    save(step, release, { state: "merged", mergeCommit, mergedAt, reason });
    if (liveCommit) save(step, release, { state: "live", liveCommit });
    if (step.requirement.settled === null) await step.apply({ name: "settled", how: "merged" });
    return reason !== null && watchingLive() ? livePause : null;
  }

  if (sight.saw === "open") {
    const { head, target, stray } = sight;
    if (stray) save(step, release, { state: "waiting_for_person", reason: stray });
    else if (release.state === "refused" || release.astray)
      save(step, release, { state: "queued", reason: null });
    save(step, release, { head, target, astray: !!stray });
    return mergePause;
  }

  if (sight.saw === "merged_elsewhere") {
    const reason = `The pull request was merged into ${sight.target}, and ${sight.workBranch} does not hold that merge.`;
    save(step, release, { state: "refused", reason, astray: true });
    return mergePause;
  }

  if (sight.saw === "closed") {
    save(step, release, {
      state: "refused",
      reason: "The pull request was closed without a merge.",
    });
    return null;
  }

  const reason = "The patch is no longer the one that was accepted.";
  save(step, release, { state: "refused", reason });
  await step.apply({ name: "release_refused", reason, attemptId: newId("att"), head: sight.head });
  return null;
}

function releaseIn(
  step: WitnessStep,
  releaseId: string,
  states: ReleaseState[],
): Release | Refusal {
  const { release } = step.state;
  const current = release?.id === releaseId && step.requirement.state === "verified";
  if (current && states.includes(release.state)) return release;

  const state = current ? release.state : "refused";
  const detail = current
    ? `The release is ${stateInWords(state)}; this needs it ${states.map(stateInWords).join(" or ")}.`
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
  async reportReleaseSight(step, { releaseId, number, sight }) {
    const { release } = step.state;
    if (release?.id !== releaseId || !release.poll.awaited || release.poll.number !== number)
      return null;

    const again = await takeSight(step, release, sight);
    const over = step.requirement.state !== "verified" || release.state === "live";
    release.poll = over ? newPoll(null) : answered(release.poll, step.now, again);
    return null;
  },

  async takeRelease(step, { releaseId, by }) {
    const release = releaseIn(step, releaseId, ["queued"]);
    if (isRefusal(release)) return release;
    save(
      step,
      release,
      { state: "taken", reason: null, taken: { by: by.id, until: step.now + takenForMs } },
      by,
    );
    return { ...viewRelease(release), targetBranch: (await projectOf(step)).targetBranch };
  },

  reportRelease(step, { releaseId, by, ...report }) {
    // The forge's webhook often outruns the runner that did the merge.
    const release = releaseIn(step, releaseId, ["taken", "merged", "live"]);
    if (isRefusal(release)) return release;
    if (release.state !== "taken") return viewRelease(release);
    if (release.taken?.by !== by.id)
      return refuse("conflict", "release_moved", "Another runner has taken this release.");

    save(step, release, afterReport(release, report), by);
    promptRelease(step);
    return viewRelease(release);
  },

  requeueRelease(step, { releaseId, by }) {
    const release = releaseIn(step, releaseId, ["waiting_for_person"]);
    if (isRefusal(release)) return release;
    if (release.pullRequest === null)
      return refuse("conflict", "no_pull_request", "The attempt has no pull request to merge.");
    if (release.astray) return refuse("conflict", "other_branch", release.reason ?? "");
    save(step, release, { state: "queued", reason: null }, by);
    return viewRelease(release);
  },

  async abandonRelease(step, { releaseId, by }) {
    const release = releaseIn(step, releaseId, ["refused"]);
    if (isRefusal(release)) return release;

    const { head } = release;
    const reason = release.reason ?? "Its release was refused.";
    release.poll = newPoll(null);
    const refusal =
      (await step.apply({ name: "release_refused", reason, attemptId: newId("att"), head }, by)) ??
      (await step.apply({ name: "blocked", category: "pull_request_closed", summary: reason }, by));
    return refusal ?? viewRelease(release);
  },

  async waiveRelease(step, { releaseId, by, reason }) {
    const release = releaseIn(step, releaseId, ["queued", "waiting_for_person", "refused"]);
    if (isRefusal(release)) return release;
    save(step, release, { state: "waived", reason: null, poll: newPoll(null) }, by);
    // A person's words go in the row alone, where erasure finds them. A waived release never moves again.
    step.write(
      step.db.update(releases).set({ reason, waivedBy: by.id }).where(eq(releases.id, release.id)),
    );
    const refusal = await step.apply({ name: "settled", how: "waived" }, by);
    return refusal ?? viewRelease({ ...release, reason });
  },
};
