import { matchingPaths } from "../../platform/diffs/paths.ts";
import { scanLimits } from "../../platform/limits.ts";
import type { CheckoutFile, Manifest } from "../examine/checkouts/manifest.ts";
import type { Unread } from "../examine/sources/capture.ts";
import { coverageOf } from "../examine/sources/view.ts";
import type { ScanFile } from "./scan.ts";

function exclusionOf({ skipped, unread, characters = 0 }: CheckoutFile): string | null {
  return skipped ?? unread ?? (characters > scanLimits.fileCharacters ? "too_large" : null);
}

function listed(path: string, digest: string | null, reason: string | null): ScanFile {
  return { path, digest, state: reason ? "excluded" : "queued", reason, entries: [], problems: 0 };
}

/** Every file that was asked for. One that can give no text stays listed, with its reason. */
export function inventoryOf({ files, leftOut }: Manifest, globs: string[] = []): ScanFile[] {
  const wanted = globs.length > 0 ? matchingPaths(globs) : () => true;
  const all = [
    ...leftOut.map((pattern) => listed(pattern, null, "export_ignored")),
    ...files
      .filter(({ path }) => wanted(path))
      .map((file) => listed(file.path, file.digest ?? null, exclusionOf(file))),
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
