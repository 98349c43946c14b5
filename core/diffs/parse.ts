import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";
import { reviewLimits } from "../limits/reviews.ts";
import { maskCredentials } from "../sources/masking.ts";
import type { Diff, DiffFile, DiffLine, FileStatus, Hunk, UnreadReason } from "./diff.ts";
import { hasBinaryName, headerLines, skipReason, whyNoTextByName } from "./paths.ts";

/** One changed file, before its lines are numbered and masked. */
export interface FileChange {
  path: string;
  oldPath: string;
  status: FileStatus;
  mode?: DiffFile["mode"];
  /** Empty when nothing but the name or the mode changed. */
  hunks: StructuredPatchHunk[];
  /** Why there are no hunks although the content changed. A binary file's name overrules it. */
  missing?: UnreadReason;
  /** What the forge counted, for a file with no patch. */
  counts?: { additions: number; deletions: number };
}

const lineKinds: Record<string, DiffLine["kind"]> = { "+": "added", "-": "removed" };

/** Each side is masked as the text that it is, since a key can span lines. */
function maskLines(lines: DiffLine[]): void {
  const sides = ["added", "removed"].map((other) => {
    const side = lines.filter(({ kind }) => kind !== other);
    const text = side.map((line) => line.text).join("\n");
    return { side, text, masked: maskCredentials(text) };
  });

  for (const { side, masked } of sides.filter(({ text, masked }) => masked.text !== text)) {
    masked.text.split("\n").forEach((text, index) => {
      if (text.includes("[masked:")) Object.assign(side[index] ?? {}, { text });
    });
    for (const { line, ...credential } of masked.credentials) {
      Object.assign(side[line - 1] ?? {}, { credential });
    }
  }
}

function numberLines({ oldStart, newStart, lines: signed }: StructuredPatchHunk): Hunk {
  let oldLine = oldStart;
  let newLine = newStart;
  const lines = signed
    .filter((line) => !line.startsWith("\\"))
    .map((line): DiffLine => {
      const kind = lineKinds[line.charAt(0)] ?? "context";
      return {
        kind,
        text: line.slice(1, line.endsWith("\r") ? -1 : undefined),
        oldLine: kind === "added" ? null : oldLine++,
        newLine: kind === "removed" ? null : newLine++,
      };
    });
  maskLines(lines);
  return { lines };
}

function unreadReason({ path, status, hunks, missing }: FileChange): UnreadReason | null {
  const holdsNul = hunks.some((hunk) => hunk.lines.some((line) => line.includes("\0")));
  if (missing || holdsNul) return hasBinaryName(path) ? "binary" : (missing ?? "undecodable");
  return hunks.length === 0 && (status === "added" || status === "removed") ? "empty" : null;
}

function openingOf({ hunks: [first], status }: FileChange): string[] {
  if (!first || first.newStart > 1) return [];
  const gone = status === "removed" ? "+" : "-";
  const kept = first.lines.filter((line) => !line.startsWith(gone));
  return kept.slice(0, headerLines).map((line) => line.slice(1));
}

/** Files that people wrote get the room first, so that a huge lockfile crowds none of them out. */
export function assembleDiff(changes: FileChange[], listedAll = true): Diff {
  const entries = changes.map((change) => {
    const signed = change.hunks.flatMap((hunk) => hunk.lines);
    const { path, oldPath, status, mode = null } = change;
    const file: DiffFile = {
      ...{ path, oldPath, status, mode, hunks: [] },
      additions: change.counts?.additions ?? signed.filter((line) => line[0] === "+").length,
      deletions: change.counts?.deletions ?? signed.filter((line) => line[0] === "-").length,
      unread: unreadReason(change),
      skipped: skipReason(path, openingOf(change)),
    };
    return { change, file, size: signed.reduce((sum, line) => sum + line.length + 1, 0) };
  });

  let room: number = reviewLimits.diffCharacters;
  const writtenFirst = entries.toSorted((a, b) => +!!a.file.skipped - +!!b.file.skipped);
  for (const { change, file, size } of writtenFirst) {
    if (size > Math.min(room, reviewLimits.filePatchCharacters)) file.unread ??= "too_large";
    if (file.unread) continue;
    room -= size;
    file.hunks = change.hunks.map(numberLines);
  }
  return { files: entries.map(({ file }) => file), listedAll };
}

/** The hunks of one file's patch as a forge gives it. Null if it is cut short. */
export function parseHunks(patch: string): StructuredPatchHunk[] | null {
  try {
    return parsePatch(patch).flatMap(({ hunks }) => hunks);
  } catch {
    return null;
  }
}

const nothing = "/dev/null";

/** Git prefixes the two sides with different letters, unless it was told to use none. */
function pathsOf(patch: StructuredPatch, bare: boolean): string[] {
  const { oldFileName = nothing, newFileName = nothing } = patch;
  const names = [oldFileName, newFileName].filter((name) => name !== nothing);
  const prefixed = !bare && names.every((name) => /^[abciow]\//.test(name));
  return prefixed ? names.map((name) => name.slice(2)) : names;
}

function statusOf(patch: StructuredPatch): FileStatus {
  if (patch.isCreate || patch.oldFileName === nothing) return "added";
  if (patch.isDelete || patch.newFileName === nothing) return "removed";
  if (patch.isRename) return "renamed";
  return patch.isCopy ? "copied" : "modified";
}

/** A header with nothing under it is a merge's combined diff, or one whose lines were mangled. */
function showsChange(patch: StructuredPatch): boolean {
  return Boolean(
    patch.hunks.length > 0 ||
      patch.isBinary ||
      patch.newMode ||
      patch.oldMode ||
      patch.isRename ||
      patch.isCopy,
  );
}

const notUnified =
  "this is not a unified diff of two commits, as `git diff --no-color --default-prefix` prints it";

/** Reads what `git diff` or `diff -u` prints. */
export function parseUnifiedDiff(text: string): Diff | { malformed: string } {
  if (text.trim() === "") return { files: [], listedAll: true };
  if (!text.includes("\n")) return { malformed: notUnified };

  let patches: StructuredPatch[];
  try {
    patches = parsePatch(text.replaceAll("\r\n", "\n"));
  } catch (error) {
    // The parser's message can quote a line, and that line may hold a credential.
    const where = /line \d+/.exec(String(error))?.[0] ?? "its end";
    return { malformed: `the diff is cut short or damaged near ${where}` };
  }

  const bare = /^diff --git (\S+) \1\r?$/m.test(text);
  const changes: FileChange[] = [];
  for (const patch of patches) {
    const [first, path = first] = pathsOf(patch, bare);
    if (!first || !path || !showsChange(patch)) return { malformed: notUnified };

    const { hunks, oldMode: from, newMode: to } = patch;
    const status = statusOf(patch);
    const oldPath = status === "renamed" || status === "copied" ? first : path;
    const change = { path, oldPath, status, hunks, mode: from && to ? { from, to } : null };
    changes.push(patch.isBinary ? { ...change, missing: whyNoTextByName(path) } : change);
  }
  return assembleDiff(changes);
}
