import { declarationsIn, declarationsToRead } from "../../../core/platform/diffs/authorship.ts";
import { parseUnifiedDiff } from "../../../core/platform/diffs/parse.ts";
import { reviewLimits } from "../../../core/platform/limits.ts";
import { worthHavingWhole } from "../../../core/review/examine/sources/whole-files.ts";
import { type LocalChange, readBlobs } from "./git.ts";

async function textsAt(folder: string, tree: string, paths: string[]) {
  const limits = { each: reviewLimits.wholeFileBytes, all: reviewLimits.wholeFilesCharacters };
  const blobs = await readBlobs(folder, tree, paths, limits);
  return Object.fromEntries([...blobs].map(([path, bytes]) => [path, bytes.toString()]));
}

/** The `files` source: what a server would ask the forge for. */
export async function wholeFilesOf({
  folder,
  base,
  head,
  diff = "",
}: LocalChange): Promise<string> {
  const parsed = parseUnifiedDiff(diff);
  if ("malformed" in parsed) return "{}";

  const edited = worthHavingWhole(parsed).filter(({ status }) => status !== "added");
  const paths = edited.map(({ path }) => path);
  const declarations = declarationsToRead(parsed.files, declarationsIn(new Map()));
  const [atBase, atHead] = await Promise.all([
    textsAt(folder, base, declarations),
    textsAt(folder, head, paths),
  ]);
  return JSON.stringify({ base: atBase, head: atHead });
}
