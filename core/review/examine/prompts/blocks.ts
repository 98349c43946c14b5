import type { DiffFile, DiffLine } from "../../../platform/diffs/diff.ts";
import { exhibitsOf } from "../sources/passages.ts";
import type { SourceKind, Sources, TextSourceKind } from "../sources/sources.ts";

/**
 * One file or passage as a prompt shows it. Outside text is only ever JSON in the heading, or
 * follows a line number, so it cannot pass for a heading or for the end of the sources.
 */
export interface Block {
  source: SourceKind;
  path: string;
  heading: string;
  lines: string[];
  /** For a changed file, how many of the review's calls are shown it. */
  readers?: number;
}

const widestLine = 2000;
export const hunkBreak = "…";

export function quoted(value: unknown): string {
  return JSON.stringify(value).replace(/[\u0085\u2028\u2029]/g, " ");
}

/** A very long line goes on under the same number, so that a prompt can end between its pieces. */
function numbered(number: number | null, sign: string, text: string): string[] {
  const flat = text.replace(/[\r\v\f\u0085\u2028\u2029]/g, " ");
  const pieces =
    flat.length > widestLine ? flat.match(new RegExp(`.{1,${widestLine}}`, "gu")) : null;
  return (pieces ?? [flat]).map((piece) => `${number}${sign}${piece}`);
}

export function numberedText(text: string, firstLine = 1): string[] {
  return text.split("\n").flatMap((line, index) => numbered(firstLine + index, " ", line));
}

const signs: Record<DiffLine["kind"], string> = { added: "+", removed: "-", context: " " };

export function numberedLine({ newLine, oldLine, kind, text }: DiffLine): string[] {
  return numbered(newLine ?? oldLine, signs[kind], text);
}

/** Code that is no part of the work, with the names for which it is shown. */
export function checkoutBlock(
  about: { path: string; defines?: string[]; uses?: string[] },
  lines: string[],
): Block {
  return { source: "checkout", path: about.path, heading: `## checkout ${quoted(about)}`, lines };
}

export function fileBlock({ path, oldPath, status, mode, unread, hunks }: DiffFile): Block {
  const from = oldPath === path ? undefined : oldPath;
  const about = { path, status, from, mode: mode ?? undefined, notShown: unread ?? undefined };
  const lines = hunks.flatMap((hunk, index) => [
    ...(index > 0 ? [hunkBreak] : []),
    ...hunk.lines.flatMap(numberedLine),
  ]);
  return { source: "diff", path, heading: `## diff ${quoted(about)}`, lines };
}

/** The largest and most widely read come first, since a provider caches a prompt by its prefix. */
const promptOrder: TextSourceKind[] = [
  "diff",
  "file",
  "description",
  "requirement",
  "rules",
  "commits",
  "review",
  "discussion",
  "checks",
];

/** `readers` counts the calls that are shown each changed file. The most widely read come first. */
export function blocksOf(sources: Partial<Sources>, readers = new Map<string, number>()): Block[] {
  const changed = (sources.diff?.files ?? [])
    .map((file) => ({ ...fileBlock(file), readers: readers.get(file.path) ?? 1 }))
    .sort((a, b) => b.readers - a.readers);

  return promptOrder.flatMap((source): Block[] => {
    if (source === "diff") return changed;

    const exhibits = exhibitsOf(source, sources);
    if (sources[source] && exhibits.length === 0) {
      return [{ source, path: source, heading: `## ${source} (there is none)`, lines: [] }];
    }
    return exhibits.map(({ passage: { path, text }, about }) => ({
      source,
      path,
      heading: `## ${source} ${quoted({ path, ...about })}`,
      lines:
        text === ""
          ? ["(empty)"]
          : numberedText(text).filter((line) => source !== "rules" || !/^\d+ *$/.test(line)),
    }));
  });
}

export function sizeOf(blocks: Block[]): number {
  const lines = blocks.flatMap(({ heading, lines }) => [heading, ...lines]);
  return lines.reduce((sum, line) => sum + line.length + 1, 0);
}

export function isCode({ source }: Block): boolean {
  return source === "diff" || source === "file";
}

export function render(blocks: Block[]): string {
  return blocks.map(({ heading, lines }) => [heading, ...lines].join("\n")).join("\n");
}
