import { setTimeout as sleep } from "node:timers/promises";
import {
  type Answer,
  type ForgeFailure,
  isForgeFailure,
  isPassing,
} from "../../core/forges/failure.ts";
import type { AuthoringForge } from "../../core/forges/forge.ts";
import type { RequirementView } from "../../core/ledger/requirements/views.ts";
import type { Page } from "../../core/platform/api/shapes.ts";
import { gateCheck } from "../../core/witness/gate.ts";
import {
  awaitsMerge,
  type ReleaseReport,
  type ReleaseView,
  strayTarget,
  type TakenRelease,
  workBranchOf,
} from "../../core/witness/release.ts";
import { openUsersForge } from "../ledger/runner/forge.ts";
import type { Releaser } from "../ledger/runner/runner.ts";
import { type ApiClient, ApiError } from "../platform/client/client.ts";
import { glanceMs } from "../platform/client/pace.ts";
import { projectPath, withQuery } from "../platform/client/project.ts";
import { CliError } from "../platform/terminal.ts";

const pollMs = 30_000;
const observedWithinMs = 20_000;
const slowestGlanceMs = 200;
const tryLaterPausesMs = [250, 500, 1000, 2000, 4000, 8000];

type Merger = Pick<Releaser, "client" | "forge" | "method" | "closing">;

function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  return sleep(milliseconds, undefined, { signal }).catch(() => {});
}

/** Gitea works out anew whether a pull request merges whenever its target moves, and so does GitHub. */
function saysTryLater({ status, detail }: ForgeFailure): boolean {
  return status === 405 && /try again later|try the merge again/i.test(detail);
}

/** The server may not have heard yet that the pull request was given another target. */
async function strayOf(
  forge: AuthoringForge,
  number: number,
  { targetBranch }: TakenRelease,
): Answer<string | null> {
  const workBranch = await workBranchOf(forge, targetBranch);
  if (isForgeFailure(workBranch)) return workBranch;
  const record = await forge.work({ kind: "pull_request", number });
  return isForgeFailure(record) ? record : strayTarget({ target: record.baseRef, workBranch });
}

/** The order names the accepted head, so the forge itself refuses a pull request that has moved on. */
async function merge({ forge, method }: Merger, release: TakenRelease): Promise<ReleaseReport> {
  const { pullRequest: number, head } = release;
  if (number === null || head === null)
    return { outcome: "waiting_for_person", reason: "It has no pull request." };

  const stray = await strayOf(forge, number, release);
  if (typeof stray === "string") return { outcome: "handed_back", reason: stray };
  const merged = stray ?? (await forge.mergePullRequest({ number, head, method }));
  if (!isForgeFailure(merged)) return { outcome: "merge_requested" };

  const reason = merged.detail.slice(0, 1000);
  const record = await forge.work({ kind: "pull_request", number });
  if (!isForgeFailure(record) && record.state === "merged") return { outcome: "merge_requested" };
  const moved = !isForgeFailure(record) && record.head !== head;
  if (moved || merged.failed === "revoked" || isPassing(merged))
    return { outcome: "handed_back", reason };
  return { outcome: saysTryLater(merged) ? "deferred" : "waiting_for_person", reason };
}

/** A release is queued a moment before its check passes, and a forge takes a moment more to see that. */
async function isGated({ forge }: Merger, { head }: TakenRelease): Promise<boolean> {
  const listed = head === null ? null : await forge.checks(head);
  return !!listed && !isForgeFailure(listed) && listed.own.some(({ name }) => name === gateCheck);
}

async function mergePatiently(releaser: Merger, release: TakenRelease): Promise<ReleaseReport> {
  let report = await merge(releaser, release);
  const gated = report.outcome === "waiting_for_person" && (await isGated(releaser, release));
  for (const milliseconds of tryLaterPausesMs) {
    const behindGate = gated && report.outcome === "waiting_for_person";
    if (report.outcome !== "deferred" && !behindGate) break;
    await pause(milliseconds, releaser.closing);
    if (releaser.closing.aborted) break;
    report = await merge(releaser, release);
  }
  return report;
}

/** What depends on a release is offered only once the server has seen the merge for itself. */
async function awaitObservation(
  { client, closing }: Merger,
  release: ReleaseView,
  waits: (state: ReleaseView["state"]) => boolean,
): Promise<ReleaseView> {
  let seen = release;
  const until = Date.now() + observedWithinMs;
  for (let looks = 0; waits(seen.state) && Date.now() < until && !closing.aborted; looks++) {
    await pause(glanceMs(looks, slowestGlanceMs), closing);
    seen = await client.get<ReleaseView>(`/releases/${release.id}`);
  }
  return seen;
}

/** False unless all that was taken is merged. One that goes back to the queue ends the round. */
async function releaseWhatIsReady(releaser: Releaser): Promise<boolean> {
  const { client, project, closing, journal } = releaser;
  let allMerged = true;
  while (!closing.aborted) {
    const release = await client.post<TakenRelease | null>(projectPath(project, "/releases/take"));
    if (!release) break;

    const report = await mergePatiently(releaser, release);
    const reported = await client.post<ReleaseView>(`/releases/${release.id}/report`, report);
    const { state, reason } = await awaitObservation(releaser, reported, (now) => now === "taken");
    journal(
      "release",
      `Its release is ${state.replaceAll("_", " ")}. ${reason ?? ""}`.trim(),
      release.reference,
    );
    if (state === "queued") return false;
    allMerged &&= state !== "waiting_for_person" && state !== "refused";
  }
  return allMerged;
}

/** Merges accepted work in dependency order. With `once`, says whether all that was ready was merged. */
export async function runReleases(releaser: Releaser): Promise<boolean> {
  for (;;) {
    const done = await releaseWhatIsReady(releaser).catch((error: unknown) => {
      const status = error instanceof ApiError ? error.problem.status : 400;
      if (status !== 0 && status !== 409 && status !== 429 && status < 500) throw error;
      releaser.journal("error", (error as Error).message);
      return false;
    });
    if (releaser.once) return done;

    await pause(pollMs, releaser.closing);
    if (releaser.closing.aborted) return true;
  }
}

export interface MergeOptions {
  mergeMethod: Releaser["method"];
}

/** That of the requirement's newest constat. */
export async function releaseOf(
  client: ApiClient,
  project: string,
  requirement: string,
): Promise<ReleaseView> {
  const path = withQuery(projectPath(project, "/releases"), { requirement });
  const [newest] = (await client.get<Page<ReleaseView>>(path)).data;
  if (!newest) throw new CliError("It has not been accepted, so it has no release.");
  return newest;
}

export function releaseLine({ reference, state, reason, mergeCommit }: ReleaseView): string {
  const commit = mergeCommit ? `, as ${mergeCommit.slice(0, 12)}` : "";
  const next = state === "queued" ? `To merge it: assay releases merge ${reference}` : null;
  const standing = `The release of ${reference} is ${state.replaceAll("_", " ")}${commit}.`;
  return [standing, reason, next].filter(Boolean).join(" ");
}

export async function forgeToMerge(client: ApiClient, project: string): Promise<AuthoringForge> {
  const forge = await openUsersForge(await client.get(projectPath(project)));
  if (!forge) throw new CliError("The project has no forge, so there is nothing to merge.");
  return forge;
}

/** Merges one release as a person would by hand, and waits until the server has seen it. */
export async function mergeNow(
  client: ApiClient,
  project: string,
  forge: AuthoringForge,
  release: ReleaseView,
  { mergeMethod }: MergeOptions,
): Promise<ReleaseView> {
  const { reference, requirementId, state, reason } = release;
  const unmerged = (why: string | null = null): CliError =>
    new CliError(`${reference} is accepted, and not merged. ${why ?? ""}`.trim(), 1);
  if (state === "refused") throw unmerged(reason);
  if (!awaitsMerge(state)) return release;

  const read = (id: string) => client.get<RequirementView>(`/requirements/${id}`);
  const beneath = await Promise.all((await read(requirementId)).dependencies.map(read));
  const first = beneath.find(({ settled }) => settled === null);
  if (first) throw unmerged(`Merge ${first.reference} first.`);

  const { targetBranch } = await client.get<TakenRelease>(projectPath(project, "/witness"));
  const merger = { client, forge, method: mergeMethod, closing: new AbortController().signal };
  const report = await mergePatiently(merger, { ...release, targetBranch });
  if (report.outcome !== "merge_requested") throw unmerged(report.reason);

  await client.post(`/requirements/${requirementId}/look`);
  const seen = await awaitObservation(merger, release, awaitsMerge);
  if (seen.state === "merged" || seen.state === "live") return seen;
  const why = seen.reason ?? "`assay releases list` shows when it does.";
  throw new CliError(`The forge took the merge, and Assay does not count it yet. ${why}`, 1);
}
