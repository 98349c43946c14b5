import { forgeFor } from "../../../adapters/forges/connections.ts";
import { loadRequirement } from "../../../adapters/ledger/requirements.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import { type ChangeName, readChange } from "../../../adapters/witness/change.ts";
import { loadWitnessedProject } from "../../../adapters/witness/doors.ts";
import { type Answer, isForgeFailure } from "../../../core/forges/failure.ts";
import type { Forge } from "../../../core/forges/forge.ts";
import { requirementAddress } from "../../../core/ledger/requirements/requirement.ts";
import type { WitnessCommands } from "../../../core/witness/commands.ts";
import {
  commitsNamedIn,
  type Release,
  type ReleaseOrder,
  type ReleaseSight,
  releaseTask,
  strayTarget,
  workBranchOf,
} from "../../../core/witness/release.ts";
import type { WitnessState } from "../../../core/witness/state.ts";
import { handleTask, type TaskContext } from "../platform/handler.ts";
import { identifyPatch } from "./forge.ts";

const timeoutMs = 10_000;
const answerCharacters = 256 * 1024;

type Watched = Release & Pick<ChangeName, "base" | "targetBranch">;
type Merge = Exclude<ReleaseSight, { saw: "merged" }> | { saw: "merged"; mergeCommit: string };

async function branchHolds(forge: Forge, branch: string, commit: string): Answer<boolean> {
  const tip = await forge.commit(branch);
  return isForgeFailure(tip) ? tip : forge.isAncestor(commit, tip.sha);
}

/** A new target changes the diff as a push does: it can bring in commits that nobody judged. */
async function holdsAcceptedPatch(
  forge: Forge,
  release: Watched,
  number: number,
  { head, baseRef }: { head: string; baseRef: string | null },
): Answer<boolean | "moving"> {
  if (head === release.head && baseRef === (release.target ?? baseRef)) return true;

  const change = await readChange(forge, { ...release, head, pullRequest: number });
  const patch = isForgeFailure(change) ? change : await identifyPatch(forge, head, change);
  if (isForgeFailure(patch)) return patch;
  const after = await forge.work({ kind: "pull_request", number });
  if (isForgeFailure(after)) return after;
  if (after.head !== head || after.baseRef !== baseRef) return "moving";
  return patch !== null && patch === release.patch;
}

async function seeMerge(forge: Forge, release: Watched): Answer<Merge> {
  const { pullRequest: number, head } = release;
  if (release.mergeCommit) return { saw: "merged", mergeCommit: release.mergeCommit };

  const workBranch = await workBranchOf(forge, release.targetBranch);
  if (isForgeFailure(workBranch)) return workBranch;
  const unmerged = { saw: "nothing", detail: `${workBranch} does not hold it yet.` } as const;

  if (number === null) {
    const held = head !== null && (await branchHolds(forge, workBranch, head));
    if (isForgeFailure(held)) return held;
    return held && head ? { saw: "merged", mergeCommit: head } : unmerged;
  }

  const record = await forge.work({ kind: "pull_request", number });
  if (isForgeFailure(record)) return record;
  if (record.state === "closed") return { saw: "closed" };
  if (!record.head) return unmerged;

  const same = await holdsAcceptedPatch(forge, release, number, { ...record, head: record.head });
  if (isForgeFailure(same)) return same;
  if (same === "moving") return unmerged;
  if (!same) return { saw: "changed", head: record.head };

  const target = record.baseRef ?? workBranch;
  if (record.state === "open") {
    return { saw: "open", head: record.head, target, stray: strayTarget({ target, workBranch }) };
  }

  const mergeCommit = record.mergeCommit ?? record.head;
  const held = target === workBranch || (await branchHolds(forge, workBranch, mergeCommit));
  if (isForgeFailure(held)) return held;
  return held ? { saw: "merged", mergeCommit } : { saw: "merged_elsewhere", target, workBranch };
}

async function readAnswer(response: Response): Promise<string> {
  const named = [...response.headers].filter(([name]) => /commit|sha|revision|version/.test(name));
  let text = "";
  for await (const part of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += part;
    if (text.length > answerCharacters) break;
  }
  return [...named.map(([name, value]) => `${name}: ${value}`), text].join("\n");
}

async function seeLive(
  forge: Forge,
  url: string,
  mergeCommit: string,
): Promise<{ liveCommit: string | null; notLive: string | null }> {
  const notLive = (why: string) => ({ liveCommit: null, notLive: `${new URL(url).host} ${why}.` });
  const headers = { "user-agent": "assay", "cache-control": "no-cache" };
  const response = await fetch(url, { headers, signal: AbortSignal.timeout(timeoutMs) }).catch(
    () => null,
  );
  const text = await (response && readAnswer(response).catch(() => null));
  if (!response || text === null) return notLive("did not answer");
  if (!response.ok) return notLive(`answered ${response.status}`);

  let older: string | undefined;
  for (const named of commitsNamedIn(text)) {
    const commit = await forge.commit(named);
    if (isForgeFailure(commit)) continue;
    if ((await forge.isAncestor(mergeCommit, commit.sha)) === true)
      return { liveCommit: commit.sha, notLive: null };
    older ??= named;
  }
  return notLive(
    older
      ? `answers with ${older.slice(0, 12)}, which does not contain the merge`
      : "names no commit of this repository",
  );
}

async function seeRelease(
  { env, db }: TaskContext,
  projectId: string,
  release: Omit<Watched, "targetBranch">,
): Promise<ReleaseSight> {
  const forge = await forgeFor(env, db, projectId);
  if (isForgeFailure(forge)) return { saw: "nothing", detail: forge.detail };
  const { liveUrl, targetBranch } = await loadWitnessedProject(db, projectId);
  const merge = await seeMerge(forge, { ...release, targetBranch });
  if (isForgeFailure(merge)) return { saw: "nothing", detail: merge.detail };
  if (merge.saw !== "merged") return merge;

  const live = liveUrl
    ? await seeLive(forge, liveUrl, merge.mergeCommit)
    : { liveCommit: null, notLive: null };
  return { ...merge, ...live };
}

/** Only observes: the merge of the accepted patch, and then the project's address answering with it. */
async function lookAtRelease(context: TaskContext, order: ReleaseOrder): Promise<void> {
  const stored = await loadRequirement<WitnessState>(
    context.db,
    context.workspaceId,
    order.requirementId,
  );
  const release = stored?.witness.release;
  if (!stored || release?.id !== order.releaseId) return;

  const base = stored.requirement.attempt?.base ?? null;
  const sight = await seeRelease(context, stored.row.projectId, { ...release, base });
  const send = commandsOf<WitnessCommands>(context.env, requirementAddress(stored.row));
  await send("reportReleaseSight", { ...order, sight });
}

export const releaseHandler = handleTask(releaseTask, lookAtRelease);
