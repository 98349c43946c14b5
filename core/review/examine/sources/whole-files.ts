import {
  addedLines,
  type Diff,
  type DiffFile,
  type DiffLine,
} from "../../../platform/diffs/diff.ts";
import { reviewLimits } from "../../../platform/limits.ts";
import type { Passage } from "./sources.ts";

/** A file at the head, masked. Null if it cannot be had. */
export type HeadReader = (path: string) => Promise<Passage | null>;

const readsAtOnce = 6;

/** Pipelines and settings: a line of these means little without the keys above it. */
const nested = /\.ya?ml$|(?:^|\/)\.gitattributes$/;

const rankOf = ({ path, skipped }: DiffFile): number => (nested.test(path) ? 0 : skipped ? 2 : 1);

/** The files whose whole text is worth having, the most useful first. */
export function worthHavingWhole({ files }: Diff): DiffFile[] {
  return files
    .filter(({ status, unread, hunks }) => status !== "removed" && !unread && hunks.length > 0)
    .filter(({ skipped }) => skipped === null || skipped === "generated")
    .sort((a, b) => rankOf(a) - rankOf(b));
}

/**
 * The file with its text, unless that is not the text that its hunks are from. A hunk can begin
 * inside a credential, so what the whole text masks is masked in the hunks too.
 */
function joined(file: DiffFile, { text, credentials }: Passage): DiffFile | null {
  const whole = text.split("\n");
  const marks = new Map(credentials.map(({ line, ...mark }) => [line, mark]));
  let agrees = true;

  const reconciled = (line: DiffLine): DiffLine => {
    if (line.newLine === null) return line;
    const inWhole = whole[line.newLine - 1];
    if (inWhole?.trim() === line.text.trim()) return line;
    if (inWhole?.includes("[masked:")) {
      return { ...line, text: inWhole, credential: line.credential ?? marks.get(line.newLine) };
    }
    agrees &&= inWhole !== undefined && line.text.includes("[masked:");
    whole[line.newLine - 1] = line.text;
    return line;
  };
  const hunks = file.hunks.map(({ lines }) => ({ lines: lines.map(reconciled) }));
  return agrees ? { ...file, hunks, text: whole.join("\n") } : null;
}

/** An added file is all in its patch, and is not asked for. */
async function wholeOf(file: DiffFile, read: HeadReader): Promise<DiffFile | null> {
  if (file.status !== "added") {
    const passage = await read(file.path);
    return passage && joined(file, passage);
  }
  const lines = addedLines(file).map(({ text }) => `${text}\n`);
  return { ...file, text: lines.join("").replace(/^\uFEFF/, "") };
}

/** Gives every file its `text`, which is null past the limits. */
export async function withWholeFiles(diff: Diff, read: HeadReader): Promise<Diff> {
  const wanted = worthHavingWhole(diff);
  const kept = new Map<DiffFile, DiffFile>();
  let room: number = reviewLimits.wholeFilesCharacters;

  // In batches, so that which files get the room does not depend on who answers first.
  for (let from = 0; from < wanted.length && room > 0; from += readsAtOnce) {
    const batch = wanted.slice(from, from + readsAtOnce);
    const wholes = await Promise.all(batch.map((file) => wholeOf(file, read)));
    batch.forEach((file, index) => {
      const whole = wholes[index];
      const size = whole?.text?.length ?? Infinity;
      if (!whole || size > Math.min(room, reviewLimits.wholeFileBytes)) return;
      room -= size;
      kept.set(file, whole);
    });
  }
  return { ...diff, files: diff.files.map((file) => kept.get(file) ?? { ...file, text: null }) };
}
