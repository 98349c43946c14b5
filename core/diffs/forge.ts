import { Buffer } from "node:buffer";
import { structuredPatch } from "diff";
import type { ChangedFile, ChangedFiles } from "../forges/code.ts";
import type { Diff } from "./diff.ts";
import { assembleDiff, type FileChange, parseHunks } from "./parse.ts";
import { hasBinaryName, skipReason, whyNoTextByName } from "./paths.ts";
import { whyNoText } from "./text.ts";

/** A file's bytes on each side of a change, as far as they were read. */
export interface Versions {
  before?: Uint8Array | null;
  after?: Uint8Array | null;
}

/** With no patch and no count of lines, only the bytes can tell UTF-16 from empty from huge. */
export function needsBytes({ path, status, omitted }: ChangedFile): boolean {
  const silent = omitted === "no_lines" && status !== "renamed";
  return silent && !hasBinaryName(path) && !skipReason(path);
}

type Content = Pick<FileChange, "hunks" | "missing" | "counts">;

function fromBytes({ path, status }: ChangedFile, { before, after }: Versions): Content | null {
  if (before && after && Buffer.compare(before, after) === 0) return { hunks: [] };

  const bytes = status === "removed" ? before : after;
  if (!bytes) return null;
  const missing = whyNoText(path, bytes);
  if (missing && missing !== "empty") return { hunks: [], missing };
  if (status === "modified") return null;

  const text = new TextDecoder().decode(bytes);
  const [from, to] = status === "added" ? ["", text] : [text, ""];
  return { hunks: structuredPatch("", "", from, to).hunks };
}

function contentOf(file: ChangedFile, versions: Versions): Content {
  const { patch, omitted, status, additions, deletions } = file;
  const unread: Content = { hunks: [], missing: "no_patch", counts: { additions, deletions } };
  if (patch !== null) {
    const hunks = parseHunks(patch);
    return hunks ? { hunks } : unread;
  }
  if (omitted === "binary") return { hunks: [], missing: whyNoTextByName(file.path) };
  if (omitted !== "no_lines") return unread;
  return status === "renamed" ? { hunks: [] } : (fromBytes(file, versions) ?? unread);
}

export function diffFromForge(
  { files, complete }: ChangedFiles,
  versions = new Map<string, Versions>(),
): Diff {
  const changes = files.map((file): FileChange => {
    const { path, previousPath, status } = file;
    const content = contentOf(file, versions.get(path) ?? {});
    return { path, oldPath: previousPath ?? path, status, ...content };
  });
  return assembleDiff(changes, complete);
}
