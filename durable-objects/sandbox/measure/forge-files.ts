import { isForgeFailure } from "../../../core/forges/failure.ts";
import type { Forge } from "../../../core/forges/forge.ts";
import { reviewLimits } from "../../../core/limits/reviews.ts";
import type { FileReaders } from "../../../core/sources/change.ts";
import { passage } from "../../../core/sources/passages.ts";
import type { WorkRecord } from "../../../core/work/record.ts";
import { unlessPassing } from "./setback.ts";

/** Reads files until it has made `requests` requests. Null for any that it does not get. */
export function rationed(forge: Forge, requests: number, maxBytes: number) {
  let left = requests;
  return async (commit: string | null, path: string): Promise<Uint8Array | null> => {
    if (!commit || left-- <= 0) return null;
    const bytes = unlessPassing(await forge.file(commit, path, maxBytes));
    return isForgeFailure(bytes) ? null : bytes;
  };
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
