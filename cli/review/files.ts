import { parseUnifiedDiff } from "../../core/diffs/parse.ts";
import { worthHavingWhole } from "../../core/diffs/whole.ts";
import { reviewLimits } from "../../core/limits/reviews.ts";
import { type LocalChange, readBlobs } from "./git.ts";

async function textsAt(folder: string, tree: string, paths: string[]) {
  const limits = { each: reviewLimits.wholeFileBytes, all: reviewLimits.wholeFilesCharacters };
  const blobs = await readBlobs(folder, tree, paths, limits);
  return Object.fromEntries([...blobs].map(([path, bytes]) => [path, bytes.toString()]));
}

/** The `files` source: what a server would ask the forge for. */
export async function wholeFilesOf({ folder, head, diff = "" }: LocalChange): Promise<string> {
  const parsed = parseUnifiedDiff(diff);
  if ("malformed" in parsed) return "{}";

  const edited = worthHavingWhole(parsed).filter(({ status }) => status !== "added");
  const paths = edited.map(({ path }) => path);
  return JSON.stringify({ head: await textsAt(folder, head, paths) });
}
