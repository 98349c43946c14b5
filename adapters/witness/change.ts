import type { Attempt } from "../../core/attempts/attempt.ts";
import type { ChangedFiles } from "../../core/forges/code.ts";
import { type Answer, isForgeFailure } from "../../core/forges/failure.ts";
import type { Forge } from "../../core/forges/forge.ts";
import { workBranchOf } from "../../core/releases/branch.ts";

export interface ChangeName extends Pick<Attempt, "pullRequest" | "base"> {
  head: string;
  /** The project's setting. */
  targetBranch: string | null;
}

async function wholeChange(forge: Forge, name: ChangeName): Answer<ChangedFiles> {
  if (name.pullRequest !== null) return forge.changedFiles(name.pullRequest);

  const branch = await workBranchOf(forge, name.targetBranch);
  return isForgeFailure(branch) ? branch : forge.compare(branch, name.head);
}

function sizeOf({ files }: ChangedFiles): number {
  return files.reduce((sum, { additions, deletions }) => sum + additions + deletions + 1, 0);
}

/**
 * What an attempt adds. A stacked attempt's pull request shows the work beneath it too, until that
 * is merged and taken in; so of the two ways to see its own part, the smaller is the right one.
 */
export async function readChange(forge: Forge, name: ChangeName): Answer<ChangedFiles> {
  const whole = await wholeChange(forge, name);
  if (!name.base || isForgeFailure(whole)) return whole;

  const own = await forge.compare(name.base.head, name.head);
  if (isForgeFailure(own)) return own;
  return own.mergeBase === name.base.head && sizeOf(own) < sizeOf(whole) ? own : whole;
}
