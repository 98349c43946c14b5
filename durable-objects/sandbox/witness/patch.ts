import type { ChangedFiles } from "../../../core/forges/code.ts";
import { type Answer, isForgeFailure, isPassing } from "../../../core/forges/failure.ts";
import type { Forge } from "../../../core/forges/forge.ts";
import { sha256 } from "../../../core/platform/digest.ts";
import { witnessLimits } from "../../../core/platform/limits.ts";
import { acceptedPatch } from "../../../core/witness/release.ts";

const patchlessFilesRead = 30;

/** The identity of a change. Null if some of it cannot be read, so that nothing passes for it. */
export async function identifyPatch(
  forge: Forge,
  head: string,
  change: ChangedFiles,
): Answer<string | null> {
  const patchless = change.files.filter(
    ({ patch, status }) => patch === null && status !== "removed",
  );
  if (!change.complete || patchless.length > patchlessFilesRead) return null;

  const contents = new Map<string, string>();
  for (const { path } of patchless) {
    const bytes = await forge.file(head, path, witnessLimits.reportBytes);
    if (isForgeFailure(bytes)) return isPassing(bytes) ? bytes : null;
    if (bytes) contents.set(path, sha256(bytes));
  }
  return acceptedPatch(change.files, contents);
}
