import { setTimeout as sleep } from "node:timers/promises";
import { isForgeFailure, isPassing } from "../../core/forges/failure.ts";
import type { AuthoringForge, MergeOrder } from "../../core/forges/forge.ts";
import type { ReleaseReport, ReleaseView } from "../../core/releases/release.ts";
import { type ApiClient, ApiError } from "../client/client.ts";
import { projectPath } from "../requirements/project.ts";

const pollMs = 30_000;
const observedWithinMs = 20_000;
const glanceMs = 200;

export interface Releaser {
  client: ApiClient;
  project: string;
  /** With the user's own credentials. */
  forge: AuthoringForge;
  method: MergeOrder["method"];
  /** Take what is ready now, and return. */
  once: boolean;
  closing: AbortSignal;
  journal(event: string, text: string, reference?: string): void;
}

function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  return sleep(milliseconds, undefined, { signal }).catch(() => {});
}

/** The order names the accepted head, so the forge itself refuses a pull request that has moved on. */
async function merge(
  { forge, method }: Releaser,
  { pullRequest: number, head }: ReleaseView,
): Promise<ReleaseReport> {
  if (number === null || head === null)
    return { outcome: "waiting_for_person", reason: "It has no pull request." };

  const merged = await forge.mergePullRequest({ number, head, method });
  if (!isForgeFailure(merged)) return { outcome: "merge_requested" };

  const reason = merged.detail.slice(0, 1000);
  const record = await forge.work({ kind: "pull_request", number });
  if (!isForgeFailure(record) && record.state === "merged") return { outcome: "merge_requested" };
  const moved = !isForgeFailure(record) && record.head !== head;
  const ours = merged.failed === "revoked" || isPassing(merged);
  return { outcome: moved || ours ? "handed_back" : "waiting_for_person", reason };
}

/** What depends on a release is offered only once the server has seen the merge for itself. */
async function awaitObservation(
  { client, closing }: Releaser,
  release: ReleaseView,
): Promise<ReleaseView> {
  let seen = release;
  for (
    let waited = 0;
    seen.state === "taken" && waited < observedWithinMs && !closing.aborted;
    waited += glanceMs
  ) {
    await pause(glanceMs, closing);
    seen = await client.get<ReleaseView>(`/releases/${release.id}`);
  }
  return seen;
}

/** False if a release had to be handed back, which ends the round. */
async function releaseWhatIsReady(releaser: Releaser): Promise<boolean> {
  const { client, project, closing, journal } = releaser;
  while (!closing.aborted) {
    const release = await client.post<ReleaseView | null>(projectPath(project, "/releases/take"));
    if (!release) break;

    const report = await merge(releaser, release);
    const reported = await client.post<ReleaseView>(`/releases/${release.id}/report`, report);
    const { state, reason } = await awaitObservation(releaser, reported);
    journal(
      "release",
      `Its release is ${state.replaceAll("_", " ")}. ${reason ?? ""}`.trim(),
      release.reference,
    );
    if (report.outcome === "handed_back") return false;
  }
  return true;
}

/** Merges accepted work in dependency order. With `once`, says whether all that was ready was dealt with. */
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
