import { parseUnifiedDiff } from "../../../core/platform/diffs/parse.ts";
import { reviewLimits } from "../../../core/platform/limits.ts";
import { earlierCommits, exposedBy } from "../../../core/review/examine/sources/history.ts";
import { type LocalChange, patchesOf } from "./git.ts";

/** Most commits add no credential, and their lines need not travel. */
function worthSending(patch: string): boolean {
  const parsed = parseUnifiedDiff(patch);
  if ("malformed" in parsed) return true;
  const { files, listedAll } = exposedBy(parsed);
  return files.length > 0 || !listedAll;
}

/** The `commits` source. A commit whose diff is past the limits goes without, and so is unread. */
export async function commitsSource({ folder, commits }: LocalChange): Promise<string> {
  const patches = await patchesOf(
    folder,
    earlierCommits(commits).map(({ sha }) => sha),
  );

  let room: number = reviewLimits.diffCharacters / 2;
  const withDiffs = commits.map((commit) => {
    const patch = patches.get(commit.sha);
    if (patch === undefined) return commit;
    const diff = worthSending(patch) ? patch : "";
    if (diff.length > room) return commit;
    room -= diff.length;
    return { ...commit, diff };
  });
  return JSON.stringify(withDiffs);
}
