import type { Attempt } from "../../core/attempts/attempt.ts";
import type { ChangedFiles } from "../../core/forges/code.ts";
import { type Answer, isForgeFailure } from "../../core/forges/failure.ts";
import type { Forge } from "../../core/forges/forge.ts";

export type ChangeName = Pick<Attempt, "pullRequest" | "base"> & { head: string };

async function wholeChange(forge: Forge, { head, pullRequest }: ChangeName): Answer<ChangedFiles> {
  if (pullRequest !== null) return forge.changedFiles(pullRequest);

  const repository = await forge.repository();
  return isForgeFailure(repository) ? repository : forge.compare(repository.defaultBranch, head);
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
