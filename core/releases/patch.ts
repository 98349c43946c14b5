import { digestOf } from "../digests/digest.ts";
import type { ChangedFile } from "../forges/code.ts";

/** The changed lines with one neighbour on each side, which pins where they sit but not at what number. */
function pinnedLines(patch: string): string[] {
  const lines = patch.replace(/\n$/, "").split("\n");
  const changed = (index: number): boolean => /^[+-]/.test(lines[index] ?? "");
  return lines.filter(
    (line, index) =>
      !line.startsWith("@@") && (changed(index - 1) || changed(index) || changed(index + 1)),
  );
}

/**
 * What stays the same through a rebase or a squash, and changes with any edit. It reads the forge's
 * own text, unmasked and with its whitespace. `contents` holds a digest for each file with no patch.
 */
export function acceptedPatch(files: ChangedFile[], contents: Map<string, string>): string {
  const described = files.map(({ path, previousPath, status, patch }) => {
    const change = patch === null ? (contents.get(path) ?? null) : pinnedLines(patch);
    return digestOf({ path, previousPath, status, change });
  });
  return digestOf(described.sort());
}
