import {
  declarationsIn,
  declarationsToRead,
  withAuthorship,
} from "../../../platform/diffs/authorship.ts";
import type { Diff } from "../../../platform/diffs/diff.ts";
import { matchingPaths } from "../../../platform/diffs/paths.ts";
import { withoutPointers } from "../../../platform/diffs/stand-ins.ts";
import type { ReviewScope } from "../../practices/scope.ts";
import { ignorePaths } from "./capture.ts";
import { withMarksListed } from "./exemptions.ts";
import type { Passage } from "./sources.ts";
import { withWholeFiles } from "./whole-files.ts";

/** A file on each side of a change, masked. Null if it is not there, or cannot be had. */
export type FileReaders = Record<"base" | "head", (path: string) => Promise<Passage | null>>;

/** Whole files that came with a supplied diff. */
export type SuppliedFiles = Record<keyof FileReaders, Passage[]>;

export function suppliedFiles(files: SuppliedFiles | undefined): FileReaders {
  const readerOf = (passages: Passage[] = []) => {
    const byPath = new Map(passages.map((passage) => [passage.path, passage]));
    return async (path: string) => byPath.get(path) ?? null;
  };
  return { base: readerOf(files?.base), head: readerOf(files?.head) };
}

/** The top `.gitattributes` comes first, since it tells which of the others matter most. */
async function declarationsAtBase({ files }: Diff, read: FileReaders["base"]) {
  const texts = new Map<string, string>();
  const take = async (path: string): Promise<void> => {
    const passage = await read(path);
    if (passage) texts.set(path, passage.text);
  };

  const [top] = declarationsToRead(files, declarationsIn(texts));
  if (top === undefined) return texts;
  await take(top);
  const others = declarationsToRead(files, declarationsIn(texts)).filter((path) => path !== top);
  await Promise.all(others.map(take));
  return texts;
}

/** A parsed diff, made into what practices are shown. */
export async function captureChange(
  parsed: Diff,
  read: FileReaders,
  scope: Pick<ReviewScope, "ignorePaths" | "readPaths">,
): Promise<Diff> {
  const diff = withoutPointers(ignorePaths(parsed, scope.ignorePaths));
  const [whole, declarations] = await Promise.all([
    withWholeFiles(diff, read.head),
    declarationsAtBase(diff, read.base),
  ]);
  return withMarksListed(withAuthorship(whole, declarations, matchingPaths(scope.readPaths)));
}
