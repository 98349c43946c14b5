import { type Answer, isForgeFailure } from "../forges/failure.ts";
import type { Forge } from "../forges/forge.ts";

/** The branch that the work is for. An admin names it, and never the change itself. */
export async function workBranchOf(forge: Forge, targetBranch: string | null): Answer<string> {
  if (targetBranch !== null) return targetBranch;
  const repository = await forge.repository();
  return isForgeFailure(repository) ? repository : repository.defaultBranch;
}

interface Aim {
  target?: string | null | undefined;
  workBranch?: string | null | undefined;
}

/** Said when a pull request would be merged into another branch than the work is for. */
export function strayTarget(pullRequest: Aim | null): string | null {
  const { target, workBranch } = pullRequest ?? {};
  if (!target || !workBranch || target === workBranch) return null;
  return `The pull request targets ${target}, and the work is for ${workBranch}. Only a merge into ${workBranch} counts.`;
}
