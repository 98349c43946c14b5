import { diffFromForge } from "../../../../core/forges/diff.ts";
import { isForgeFailure } from "../../../../core/forges/failure.ts";
import type { Forge } from "../../../../core/forges/forge.ts";
import { forgeLimits, reviewLimits } from "../../../../core/platform/limits.ts";
import { earlierCommits, exposedBy } from "../../../../core/review/examine/sources/history.ts";
import type { Commit } from "../../../../core/review/examine/sources/sources.ts";
import { unlessPassing } from "./setback.ts";

/** Reads earlier commits' own diffs, one at a time, so that only one is ever in memory. */
export async function withHistory(forge: Forge, commits: Commit[]): Promise<Commit[]> {
  const read = new Map<Commit, Commit>();
  let room: number = reviewLimits.diffCharacters;
  for (const commit of earlierCommits(commits).slice(0, forgeLimits.commitDiffs)) {
    const changed = unlessPassing(await forge.commitFiles(commit.sha));
    if (isForgeFailure(changed)) continue;

    room -= changed.files.reduce((sum, { patch }) => sum + (patch?.length ?? 0), 0);
    if (room < 0) break;
    read.set(commit, { ...commit, exposed: exposedBy(diffFromForge(changed)) });
  }
  return commits.map((commit) => read.get(commit) ?? commit);
}
