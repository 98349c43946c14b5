import { type Diff, linesOf } from "../../platform/diffs/diff.ts";
import { differsByOneWord, traitsOf } from "../examine/likeness.ts";
import type { Citation } from "../examine/observation.ts";

/**
 * Whether a change no longer holds a quoted line, nor anything like it, in any file. It is all that
 * can show a fix once the practice that quoted the line no longer judges the work.
 */
export function isGoneFrom(
  diff: Diff,
  { source, path, startLine, side, quote }: Citation,
): boolean {
  const hidden = diff.files.some(
    (file) =>
      file.unread !== "empty" &&
      (file.unread !== null || file.skipped === "ignored") &&
      (file.unread !== "binary" || file.path === path),
  );
  if (source !== "diff" || startLine < 1 || hidden || !diff.listedAll) return false;

  const quoted = traitsOf(quote);
  const otherSide = side === "old" ? "added" : "removed";
  return !diff.files.flatMap(linesOf).some(({ kind, text }) => {
    if (kind === otherSide) return false;
    const line = traitsOf(text);
    return (
      line.text.includes(quoted.text) ||
      line.untitled === quoted.untitled ||
      differsByOneWord(line, quoted)
    );
  });
}
