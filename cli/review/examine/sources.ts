import { declarationsIn, declarationsToRead } from "../../../core/platform/diffs/authorship.ts";
import type { Diff } from "../../../core/platform/diffs/diff.ts";
import { parseUnifiedDiff } from "../../../core/platform/diffs/parse.ts";
import { reviewLimits } from "../../../core/platform/limits.ts";
import { earlierCommits, exposedBy } from "../../../core/review/examine/sources/history.ts";
import { worthHavingWhole } from "../../../core/review/examine/sources/whole-files.ts";
import { type LocalChange, patchesOf } from "./change.ts";
import { readBlobs } from "./git.ts";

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

async function textsAt(folder: string, tree: string, paths: string[]) {
  const limits = { each: reviewLimits.wholeFileBytes, all: reviewLimits.wholeFilesCharacters };
  const blobs = await readBlobs(folder, tree, paths, limits);
  return Object.fromEntries([...blobs].map(([path, bytes]) => [path, bytes.toString()]));
}

/** The `files` source: what a server would ask the forge for. */
export async function wholeFilesOf(
  { folder, base, head }: LocalChange,
  parsed: Diff,
): Promise<string> {
  const edited = worthHavingWhole(parsed).filter(({ status }) => status !== "added");
  const paths = edited.map(({ path }) => path);
  const declarations = declarationsToRead(parsed.files, declarationsIn(new Map()));
  const [atBase, atHead] = await Promise.all([
    textsAt(folder, base, declarations),
    textsAt(folder, head, paths),
  ]);
  return JSON.stringify({ base: atBase, head: atHead });
}
