import { diffArrays } from "diff";
import { linesOfFix } from "./problem.ts";

/** A fix, at its lines in the reviewed text. */
export interface Edit {
  startLine: number;
  endLine: number;
  fix: string;
}

type Skip = "changed" | "overlaps" | "breaks_syntax";

/** Past so many differing lines, the file is no longer the one that was reviewed. */
const differencesAtMost = 2000;

const bare = (line: string): string => line.replace(/\r?\n$/, "");
const linesIn = (text: string): string[] => text.replace(/^\uFEFF/, "").split(/(?<=\n)/);

/** For each line of `before` that `after` still has, its index there. */
function survivors(before: string[], after: string[]): (number | undefined)[] {
  const options = { maxEditLength: differencesAtMost };
  let at = 0;
  return (diffArrays(before.map(bare), after.map(bare), options) ?? []).flatMap(
    ({ added, removed, value }) => {
      const indexes = value.map(() => (removed ? undefined : at++));
      return added ? [] : indexes;
    },
  );
}

/** The new lines end as those that they replace do, also where the last has no ending. */
function replaced(lines: string[], from: number, count: number, fix: string): string[] {
  const endingOf = (line = ""): string => line.slice(bare(line).length);
  const ending = endingOf(lines[from]) || endingOf(lines[from - 1]) || "\n";
  const text = fix === "" ? "" : linesOfFix(fix).join(ending) + endingOf(lines[from + count - 1]);
  // Empty entries stand in for the other lines, so that every index holds for the next edit.
  return lines.toSpliced(from, count, text, ...Array.from({ length: count - 1 }, () => ""));
}

/**
 * Makes edits to a file that may have changed since it was reviewed. Their lines are followed by a
 * diff and never searched for, so that a twin elsewhere is not taken for them.
 */
export async function editText(
  reviewed: string,
  working: string,
  edits: Edit[],
  breaks: (text: string) => Promise<boolean>,
): Promise<{ text: string; skipped: (Skip | null)[] }> {
  const mark = working.startsWith("\uFEFF") ? "\uFEFF" : "";
  let lines = linesIn(working);
  const now = survivors(linesIn(reviewed), lines);
  const made: Edit[] = [];

  async function make(edit: Edit): Promise<Skip | null> {
    const { startLine, endLine, fix } = edit;
    const met = made.find((other) => other.startLine <= endLine && startLine <= other.endLine);
    if (met) {
      return met.startLine === startLine && met.endLine === endLine && met.fix === fix
        ? null
        : "overlaps";
    }

    const from = now[startLine - 1];
    const places = now.slice(startLine - 1, endLine);
    if (from === undefined || places.some((place, offset) => place !== from + offset))
      return "changed";

    const edited = replaced(lines, from, places.length, fix);
    if (await breaks(mark + edited.join(""))) return "breaks_syntax";
    lines = edited;
    made.push(edit);
    return null;
  }

  const skipped: (Skip | null)[] = [];
  for (const edit of edits) skipped.push(await make(edit));
  return { text: mark + lines.join(""), skipped };
}
