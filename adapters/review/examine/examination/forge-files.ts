import type { ChangedFiles, Comparison } from "../../../../core/forges/code.ts";
import { needsBytes, type Versions } from "../../../../core/forges/diff.ts";
import { isForgeFailure } from "../../../../core/forges/failure.ts";
import type { Forge } from "../../../../core/forges/forge.ts";
import type { WorkRecord } from "../../../../core/forges/record.ts";
import { whyNoTextByName } from "../../../../core/platform/diffs/paths.ts";
import { reviewLimits } from "../../../../core/platform/limits.ts";
import type { FileReaders } from "../../../../core/review/examine/sources/change.ts";
import { passage } from "../../../../core/review/examine/sources/passages.ts";
import { unlessPassing } from "./setback.ts";

/** Reads files until it has made `requests` requests. Null for any that it does not get. */
function rationed(forge: Forge, requests: number, maxBytes: number) {
  let left = requests;
  return async (commit: string | null, path: string): Promise<Uint8Array | null> => {
    if (!commit || left-- <= 0) return null;
    const bytes = unlessPassing(await forge.file(commit, path, maxBytes));
    return isForgeFailure(bytes) ? null : bytes;
  };
}

/** A pull request's base may have moved on, and what it gained since is not the change's doing. */
async function mergeBaseOf(forge: Forge, { base, head }: WorkRecord): Promise<string | null> {
  const compared = base && head ? unlessPassing(await forge.compare(base, head)) : null;
  return compared && !isForgeFailure(compared) ? compared.mergeBase : null;
}

/** The bytes of files that the forge shows no lines of. Those that are named like text come first. */
export async function versionsOf(
  forge: Forge,
  record: WorkRecord,
  changed: ChangedFiles | Comparison,
): Promise<Map<string, Versions>> {
  const bytesAt = rationed(forge, reviewLimits.fileRequests, reviewLimits.filePatchCharacters);
  const rank = ({ path }: { path: string }): number => (whyNoTextByName(path) === "binary" ? 1 : 0);
  let mergeBase: string | null | undefined = "mergeBase" in changed ? changed.mergeBase : undefined;

  const versions = new Map<string, Versions>();
  for (const file of changed.files.filter(needsBytes).sort((a, b) => rank(a) - rank(b))) {
    const { path, previousPath, status } = file;
    const after = status === "removed" ? null : await bytesAt(record.head, path);
    const settled =
      status === "added" ||
      (status !== "removed" && !after) ||
      (status === "modified" && after?.includes(0));
    if (!settled && mergeBase === undefined) mergeBase = await mergeBaseOf(forge, record);
    const before = settled ? null : await bytesAt(mergeBase ?? null, previousPath ?? path);
    versions.set(path, { before, after });
  }
  return versions;
}

export function forgeFiles(forge: Forge, { base, head }: WorkRecord): FileReaders {
  const readerAt = (commit: string | null, requests: number) => {
    const bytesAt = rationed(forge, requests, reviewLimits.wholeFileBytes);
    return async (path: string) => {
      const bytes = await bytesAt(commit, path);
      return bytes && passage(path, new TextDecoder().decode(bytes));
    };
  };
  return {
    head: readerAt(head, reviewLimits.wholeFileRequests),
    base: readerAt(base, reviewLimits.attributeFiles),
  };
}
