import { matchingPaths } from "../../platform/diffs/paths.ts";
import { scanLimits } from "../../platform/limits.ts";
import type { CheckoutFile, Manifest } from "../examine/checkouts/manifest.ts";
import type { Unread } from "../examine/sources/capture.ts";
import { coverageOf, securityGroup } from "../examine/sources/view.ts";
import type { PracticeVersion } from "../practices/definition.ts";
import type { ScanFile } from "./scan.ts";

function exclusionOf({ skipped, unread, characters = 0 }: CheckoutFile): string | null {
  return skipped ?? unread ?? (characters > scanLimits.fileCharacters ? "too_large" : null);
}

function listed(path: string, digest: string | null, reason: string | null): ScanFile {
  return { path, digest, state: reason ? "excluded" : "queued", reason, entries: [], problems: 0 };
}

/** Generated and vendored code runs like any other, so security scripts read it. No model does. */
export function readsGenerated({ definition }: PracticeVersion): boolean {
  return definition.group === securityGroup && Boolean(definition.script);
}

/**
 * Every file that was asked for. One that can give no text stays listed, with its reason. A generated
 * file keeps that reason even when it is queued for the practices that read it.
 */
export function inventoryOf(
  { files, leftOut }: Manifest,
  { paths: globs = [], readPaths = [] }: { paths?: string[]; readPaths?: string[] },
  practices: PracticeVersion[],
): ScanFile[] {
  const alwaysRead = matchingPaths(readPaths);
  const scripted = practices.some(readsGenerated);
  function entryOf(file: CheckoutFile): ScanFile {
    const { path, digest = null, skipped } = file;
    const lack = exclusionOf({ ...file, skipped: undefined });
    if (skipped !== "ignored" && alwaysRead(path)) return listed(path, digest, lack);

    const entry = listed(path, digest, exclusionOf(file));
    return skipped === "generated" && scripted && !lack ? { ...entry, state: "queued" } : entry;
  }

  const wanted = globs.length > 0 ? matchingPaths(globs) : () => true;
  const all = [
    ...leftOut.map((pattern) => listed(pattern, null, "export_ignored")),
    ...files.filter(({ path }) => wanted(path)).map(entryOf),
  ];
  return [...new Map(all.map((file) => [file.path, file])).values()];
}

/** For the scan's review, which names only so many. The inventory has them all. */
export function exclusionsIn(files: ScanFile[]): Unread[] {
  return coverageOf(
    0,
    files.flatMap(({ path, reason }) => (reason ? { path, reason } : [])),
  ).unread;
}
