import { declarationsIn, declarationsToRead } from "../../../core/platform/diffs/authorship.ts";
import type { Diff } from "../../../core/platform/diffs/diff.ts";
import { parseUnifiedDiff } from "../../../core/platform/diffs/parse.ts";
import { reviewLimits } from "../../../core/platform/limits.ts";
import { earlierCommits, exposedBy } from "../../../core/review/examine/sources/history.ts";
import { worthHavingWhole } from "../../../core/review/examine/sources/whole-files.ts";
import { readNamed } from "../../platform/git.ts";
import { type LocalChange, patchesOf } from "./change.ts";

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

/** The `files` source: what a server would ask the forge for. */
export async function wholeFilesOf(
  { folder, base, head }: LocalChange,
  parsed: Diff,
): Promise<string> {
  const edited = worthHavingWhole(parsed).filter(({ status }) => status !== "added");
  const paths = edited.map(({ path }) => path);
  const declarations = declarationsToRead(parsed.files, declarationsIn(new Map()));
  const at = (tree: string) => (path: string) => `${tree}:${path}`;
  const limits = { each: reviewLimits.wholeFileBytes, all: reviewLimits.wholeFilesCharacters };
  const read = await readNamed(
    folder,
    [...declarations.map(at(base)), ...paths.map(at(head))],
    limits,
  );

  const textsAt = (tree: string, wanted: string[]) =>
    Object.fromEntries(wanted.map((path) => [path, read.get(at(tree)(path))?.toString()]));
  return JSON.stringify({ base: textsAt(base, declarations), head: textsAt(head, paths) });
}
