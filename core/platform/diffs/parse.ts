import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";
import { diffLimits, reviewLimits } from "../limits.ts";
import { maskCredentials } from "../masking/masking.ts";
import { atOnce, type Steps } from "../steps.ts";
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

function numberLines({ oldStart, newStart, text }: Entry["hunks"][number]): Hunk {
  let oldLine = oldStart;
  let newLine = newStart;
  const lines = (text === "" ? [] : text.split("\n"))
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

/** A file's entry, with its lines joined: kept apart, short lines take many times their length. */
interface Entry {
  file: DiffFile;
  hunks: { oldStart: number; newStart: number; text: string }[];
  characters: number;
  lines: number;
}

function entryOf(change: FileChange): Entry {
  const { path, oldPath, status, mode = null, counts } = change;
  const signed = change.hunks.flatMap((hunk) => hunk.lines);
  const file: DiffFile = {
    path,
    oldPath,
    status,
    mode,
    hunks: [],
    additions: counts?.additions ?? signed.filter((line) => line[0] === "+").length,
    deletions: counts?.deletions ?? signed.filter((line) => line[0] === "-").length,
    unread: unreadReason(change),
    skipped: skipReason(path, openingOf(change)),
  };
  const hunks = change.hunks.map(({ oldStart, newStart, lines }) => ({
    oldStart,
    newStart,
    text: lines.join("\n"),
  }));
  const characters = hunks.reduce((sum, { text }) => sum + text.length + 1, 0);
  return { file, hunks, characters, lines: signed.length };
}

/** About this much is read between two steps. */
const stepCharacters = 100_000;

/**
 * Files that people wrote get the room first, and the shortest of those, so that neither a lockfile
 * nor a table of data crowds code out.
 */
export function* assemblingDiff(changes: Iterable<FileChange>, listedAll = true): Steps<Diff> {
  let sinceStep = 0;
  function* stepAfter({ characters }: Entry): Steps<void> {
    sinceStep += characters + 100;
    if (sinceStep < stepCharacters) return;
    sinceStep = 0;
    yield;
  }

  const entries: Entry[] = [];
  let cut = false;
  for (const change of changes) {
    cut = entries.length === diffLimits.files;
    if (cut) break;
    const entry = entryOf(change);
    entries.push(entry);
    yield* stepAfter(entry);
  }

  const room: { characters: number; lines: number } = {
    characters: reviewLimits.diffCharacters,
    lines: diffLimits.lines,
  };
  const inOrder = entries.toSorted(
    (a, b) => +!!a.file.skipped - +!!b.file.skipped || a.lines - b.lines,
  );
  for (const entry of inOrder) {
    const { file, characters, lines } = entry;
    const fits = characters <= Math.min(room.characters, reviewLimits.filePatchCharacters);
    if (!fits || lines > room.lines) file.unread ??= "too_large";
    if (file.unread) continue;
    room.characters -= characters;
    room.lines -= lines;
    file.hunks = entry.hunks.map(numberLines);
    yield* stepAfter(entry);
  }
  return { files: entries.map(({ file }) => file), listedAll: listedAll && !cut };
}

export function assembleDiff(changes: Iterable<FileChange>, listedAll = true): Diff {
  return atOnce(assemblingDiff(changes, listedAll));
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

class MalformedDiff extends Error {}

const fileHeader = /(?<![^\n])(?:(diff --git )|--- [^\n]*\n\+\+\+ [^\n]*\n@@ )/g;

/**
 * The parser holds every line of what it is given, so it is given a file at a time. A hunk's own
 * lines can look like the header of `diff -u`, so that one is trusted only in a large diff.
 */
function* sectionsOf(text: string): Generator<{ section: string; start: number }> {
  const large = text.length > reviewLimits.filePatchCharacters;
  let start = 0;
  let last: "git" | "names" | null = null;
  for (const { index, 1: fromGit } of text.matchAll(fileHeader)) {
    if (fromGit ? last !== null : large && last === "names") {
      yield { section: text.slice(start, index), start };
      start = index;
    }
    last = fromGit ? "git" : "names";
  }
  yield { section: text.slice(start), start };
}

function occurrences(text: string, part: string): number {
  let count = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) count += 1;
  return count;
}

function patchesOf(section: string, linesAbove: () => number): StructuredPatch[] {
  try {
    return parsePatch(section.replaceAll("\r\n", "\n"));
  } catch (error) {
    // The parser's message can quote a line, and that line may hold a credential.
    const line = /line (\d+)/.exec(String(error))?.[1];
    const where = line ? `line ${Number(line) + linesAbove()}` : "its end";
    throw new MalformedDiff(`the diff is cut short or damaged near ${where}`);
  }
}

/** Leaves room for the headers of a patch that is just within its limit. */
export const longestPatch = 1.5 * reviewLimits.filePatchCharacters;

function* changesIn(text: string): Generator<FileChange> {
  const bare = /^diff --git (\S+) \1\r?$/m.test(text);
  for (const { section, start } of sectionsOf(text)) {
    const oversized = section.length > longestPatch;
    const hunksAt = oversized ? section.search(/\n(?:@@ |GIT binary patch)/) : section.length;
    if (hunksAt < 0 || hunksAt > longestPatch) throw new MalformedDiff(notUnified);
    const [head, rest] = [section.slice(0, hunksAt), section.slice(hunksAt)];

    for (const patch of patchesOf(head, () => occurrences(text.slice(0, start), "\n"))) {
      const [first, path = first] = pathsOf(patch, bare);
      if (!first || !path || !(oversized || showsChange(patch)))
        throw new MalformedDiff(notUnified);
      if (Math.max(first.length, path.length) > diffLimits.pathCharacters) {
        throw new MalformedDiff(
          `the diff has a path of more than ${diffLimits.pathCharacters} characters`,
        );
      }

      const { hunks, oldMode: from, newMode: to } = patch;
      const status = statusOf(patch);
      const oldPath = status === "renamed" || status === "copied" ? first : path;
      const change: FileChange = {
        path,
        oldPath,
        status,
        hunks,
        mode: from && to ? { from, to } : null,
      };
      if (patch.isBinary) change.missing = whyNoTextByName(path);
      if (oversized) {
        change.missing ??= "too_large";
        change.counts = {
          additions: occurrences(rest, "\n+"),
          deletions: occurrences(rest, "\n-"),
        };
      }
      yield change;
    }
  }
}

/** Reads what `git diff` or `diff -u` prints. */
export function* parsingUnifiedDiff(text: string): Steps<Diff | { malformed: string }> {
  if (text.trim() === "") return { files: [], listedAll: true };
  if (!text.includes("\n")) return { malformed: notUnified };

  try {
    return yield* assemblingDiff(changesIn(text));
  } catch (error) {
    if (error instanceof MalformedDiff) return { malformed: error.message };
    throw error;
  }
}

export function parseUnifiedDiff(text: string): Diff | { malformed: string } {
  return atOnce(parsingUnifiedDiff(text));
}
