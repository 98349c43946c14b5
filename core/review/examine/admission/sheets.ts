import { addedLines, type DiffFile, type DiffLine } from "../../../platform/diffs/diff.ts";
import { exhibitsOf } from "../sources/passages.ts";
import type { SourceKind } from "../sources/sources.ts";
import type { View } from "../sources/view.ts";

/** Consecutive lines that a quote can lie in: a passage, a file, or one side of one hunk. */
export interface Sheet {
  source: SourceKind;
  path: string;
  firstLine: number;
  lines: string[];
  hunk?: { file: DiffFile; side: "new" | "old"; lines: DiffLine[] };
  /** Set on the whole text of a changed file. */
  whole?: { file: DiffFile; added: Set<number | null> };
}

export function textSheet(source: SourceKind, path: string, text: string): Sheet {
  return { source, path, firstLine: 1, lines: text.split("\n") };
}

export function wholeSheet(file: DiffFile): Sheet[] {
  const { path, text, status } = file;
  if (!text || status === "added") return [];
  const added = new Set(addedLines(file).map(({ newLine }) => newLine));
  return [{ ...textSheet("diff", path, text), whole: { file, added } }];
}

export function hunkSheets(file: DiffFile): Sheet[] {
  return file.hunks.flatMap((hunk) =>
    (["new", "old"] as const).map((side): Sheet => {
      const numberOf = (line?: DiffLine) => (side === "new" ? line?.newLine : line?.oldLine);
      const lines = hunk.lines.filter((line) => numberOf(line) !== null);
      return {
        source: "diff",
        path: file.path,
        firstLine: numberOf(lines[0]) ?? 0,
        lines: lines.map(({ text }) => text),
        hunk: { file, side, lines },
      };
    }),
  );
}

/** Writers name a file as git prints it, or by the name that it had before a rename. */
function namesFile(given: string, { path, oldPath }: DiffFile): boolean {
  return [given, given.replace(/^(?:\.|a|b)?\//, "")].some(
    (name) => name === path || name === oldPath,
  );
}

const endsIn = (path: string, name: string): boolean => `/${path}`.endsWith(`/${name}`);

/** A base name, or the end of a path, will do where only one file has it. */
export function filesNamed({ sources }: View, path: string | undefined): DiffFile[] {
  const files = sources.diff?.files ?? [];
  if (path === undefined) return files;
  const exact = files.filter((file) => file.path === path);
  const named = exact.length > 0 ? exact : files.filter((file) => namesFile(path, file));
  if (named.length > 0) return named;

  const ending = files.filter((file) => endsIn(file.path, path));
  return ending.length === 1 ? ending : [];
}

/** The sheets of a view that go by this path, or all of them. */
export function sheetsAt(view: View, path: string | undefined): Sheet[] {
  return view.reads.flatMap((kind) => {
    if (kind === "checkout") return [];
    if (kind === "diff") return filesNamed(view, path).flatMap(hunkSheets);
    return exhibitsOf(kind, view.sources)
      .filter(
        ({ passage }) =>
          path === undefined ||
          passage.path === path ||
          (kind === "file" && endsIn(passage.path, path)),
      )
      .map(({ passage }) => textSheet(kind, passage.path, passage.text));
  });
}
