import type { Diff } from "../diffs/diff.ts";
import { withWholeFiles } from "../diffs/whole.ts";
import type { ReviewScope } from "../practices/scope.ts";
import { ignorePaths } from "./capture.ts";
import type { Passage } from "./sources.ts";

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

/** A parsed diff, made into what practices are shown. */
export async function captureChange(
  parsed: Diff,
  read: FileReaders,
  scope: Pick<ReviewScope, "ignorePaths">,
): Promise<Diff> {
  return withWholeFiles(ignorePaths(parsed, scope.ignorePaths), read.head);
}
