import {
  declarationsIn,
  declarationsToRead,
  withAuthorship,
} from "../../../platform/diffs/authorship.ts";
import { addedLines, type Diff, type Exemption } from "../../../platform/diffs/diff.ts";
import { matchingPaths } from "../../../platform/diffs/paths.ts";
import { withoutPointers } from "../../../platform/diffs/stand-ins.ts";
import { reviewLimits } from "../../../platform/limits.ts";
import { holdsMark } from "../../practices/intended.ts";
import type { ReviewScope } from "../../practices/scope.ts";
import { type Capture, ignorePaths } from "./capture.ts";
import { exhibitsOf } from "./passages.ts";
import { type Passage, sourceKind } from "./sources.ts";
import { withWholeFiles } from "./whole-files.ts";

// What a change claims for itself is listed, whether or not it is granted.

function withMarksListed(diff: Diff): Diff {
  const files = diff.files.map((file) => {
    const marks = addedLines(file)
      .filter(({ text }) => holdsMark(text, file.path))
      .slice(0, reviewLimits.exemptionsNamed)
      .map(
        ({ newLine }): Exemption => ({
          path: file.path,
          line: newLine ?? 0,
          claim: "intended",
          honoured: true,
        }),
      );
    return marks.length > 0
      ? { ...file, exemptions: [...(file.exemptions ?? []), ...marks] }
      : file;
  });
  return { ...diff, files };
}

export function addsMarks({ sources }: Capture): boolean {
  const kinds = sourceKind.options.filter((kind) => kind !== "diff" && kind !== "checkout");
  const inWords = kinds
    .flatMap((kind) => exhibitsOf(kind, sources))
    .some(({ passage }) => holdsMark(passage.text));
  const claims = sources.diff?.files.flatMap(({ exemptions = [] }) => exemptions) ?? [];
  return inWords || claims.some(({ claim }) => claim === "intended");
}

/** For a stranger's work or an attempt, where only the marks that the base had count. */
export function refusingMarks(capture: Capture): Capture {
  const { diff } = capture.sources;
  const files = (diff?.files ?? []).map((file) => {
    const exemptions = file.exemptions?.map((one) => ({ ...one, honoured: false }));
    return exemptions ? { ...file, exemptions } : file;
  });
  const sources = diff ? { ...capture.sources, diff: { ...diff, files } } : capture.sources;
  return { ...capture, sources, ownMarksRefused: true };
}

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
