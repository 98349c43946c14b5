import { Buffer } from "node:buffer";
import { structuredPatch } from "diff";
import type { Diff } from "../platform/diffs/diff.ts";
import {
  assemblingDiff,
  type FileChange,
  longestPatch,
  parseHunks,
} from "../platform/diffs/parse.ts";
import { hasBinaryName, isLockfile, whyNoText, whyNoTextByName } from "../platform/diffs/paths.ts";
import { withLinks } from "../platform/diffs/stand-ins.ts";
import { atOnce, type Steps } from "../platform/steps.ts";
import type { ChangedFile, ChangedFiles } from "./code.ts";

/** A file's bytes on each side of a change, as far as they were read. */
export interface Versions {
  before?: Uint8Array | null;
  after?: Uint8Array | null;
}

/**
 * Only the bytes can tell UTF-16 from empty from huge, a pure rename from a changed one, or a binary
 * from text that is marked `-diff`.
 */
export function needsBytes({ path, omitted, link }: ChangedFile): boolean {
  const silent = omitted === "no_lines" || omitted === "binary";
  return silent && !link && !hasBinaryName(path) && !isLockfile(path);
}

type Content = Pick<FileChange, "hunks" | "missing" | "counts">;

const editsAtMost = 1000;

function fromBytes({ path, status }: ChangedFile, { before, after }: Versions): Content | null {
  if (before && after && Buffer.compare(before, after) === 0) return { hunks: [] };

  const bytes = status === "removed" ? before : after;
  if (!bytes) return null;
  const missing = whyNoText(path, bytes);
  if (missing && missing !== "empty") return { hunks: [], missing };
  if (status !== "added" && !before) return null;

  // Text that replaces bytes is new from its first line to its last.
  const textOf = (side?: Uint8Array | null) =>
    side && !side.includes(0) ? new TextDecoder().decode(side) : "";
  if (bytes.includes(0)) return { hunks: [], missing: "undecodable" };
  const [from, to] = [textOf(before), textOf(after)];
  const options = { context: 3, maxEditLength: from && to ? editsAtMost : Infinity };
  const patch = structuredPatch("", "", from, to, undefined, undefined, options);
  return patch ? { hunks: patch.hunks } : { hunks: [], missing: "too_large" };
}

function contentOf(file: ChangedFile, versions: Versions): Content {
  const { patch, omitted, additions, deletions } = file;
  const unread: Content = { hunks: [], missing: "no_patch", counts: { additions, deletions } };
  if (patch !== null) {
    if (patch.length > longestPatch) return { ...unread, missing: "too_large" };
    const hunks = parseHunks(patch);
    return hunks ? { hunks } : unread;
  }
  const byName: Content = { hunks: [], missing: whyNoTextByName(file.path) };
  return fromBytes(file, versions) ?? (omitted === "binary" ? byName : unread);
}

export function* readingForgeDiff(
  { files, complete }: ChangedFiles,
  versions = new Map<string, Versions>(),
): Steps<Diff> {
  // One file is parsed at a time, as it is asked for.
  const changes = files.values().map((file): FileChange => {
    const { path, previousPath, status } = file;
    const content = contentOf(file, versions.get(path) ?? {});
    return { path, oldPath: previousPath ?? path, status, ...content };
  });
  return withLinks(
    yield* assemblingDiff(changes, complete),
    files.map(({ link }) => link),
  );
}

export function diffFromForge(changed: ChangedFiles, versions?: Map<string, Versions>): Diff {
  return atOnce(readingForgeDiff(changed, versions));
}
