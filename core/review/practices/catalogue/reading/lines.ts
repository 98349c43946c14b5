import { type Diff, linesOf } from "../../../../platform/diffs/diff.ts";
import type { CredentialMark } from "../../../../platform/masking/masking.ts";
import type { ProposedCitation } from "../../../examine/admission/candidate.ts";
import type { Passage, Sources } from "../../../examine/sources/sources.ts";
import { type CodeLine, readCode } from "./code.ts";
import { type Language, languageOf } from "./paths.ts";

/** A line as it stands after the work, so that one rule serves a change and a scanned file. */
export interface Line {
  text: string;
  number: number;
  /** Added by the change. Every line of a scanned file is. */
  added: boolean;
  /** Added here, and removed elsewhere in the change: moved or formatted, not written. */
  moved: boolean;
  credential?: CredentialMark;
}

/** Consecutive lines of one file: a hunk, or all of it. */
export interface Stretch {
  source: "diff" | "file";
  path: string;
  language: Language | null;
  generated: boolean;
  lines: Line[];
  /** For a hunk of a file that was captured whole: its text, and all its hunks. */
  file?: { text: string; hunks: Stretch[] };
}

export type ScannedLine = Line & CodeLine;

/** What a formatter leaves as it was. */
function essence(text: string): string {
  return text.replaceAll(/[\s"';,]/g, "");
}

function stretchesOfDiff({ files }: Diff): Stretch[] {
  const gone = files.flatMap(linesOf).filter(({ kind }) => kind === "removed");
  const removed = Map.groupBy(gone, ({ text }) => essence(text));
  const takeRemoved = (text: string) => removed.get(essence(text))?.pop() !== undefined;

  return files.flatMap(({ path, hunks, skipped, text, status }) => {
    const file: Stretch["file"] = text && status !== "added" ? { text, hunks: [] } : undefined;
    const read = hunks.map((hunk) => ({
      source: "diff" as const,
      path,
      language: languageOf(path),
      generated: skipped !== null,
      lines: hunk.lines.flatMap(({ kind, text, newLine, credential }) => {
        if (newLine === null) return [];
        const added = kind === "added";
        return { text, number: newLine, added, moved: added && takeRemoved(text), credential };
      }),
      file,
    }));
    if (file) file.hunks = read;
    return read;
  });
}

function stretchOfFile({ path, text, credentials }: Passage): Stretch {
  const marks = new Map(credentials.map((mark) => [mark.line, mark]));
  const lines = text.split(/\r?\n/).map((line, index) => ({
    text: line,
    number: index + 1,
    added: true,
    moved: false,
    credential: marks.get(index + 1),
  }));
  return { source: "file", path, language: languageOf(path), generated: false, lines };
}

const stretches = new WeakMap<Diff | Passage, Stretch[]>();
const scans = new WeakMap<Stretch, ScannedLine[]>();

/** Worked out once for all the scripts that read the same source. */
export function stretchesOf({ diff, file }: Partial<Sources>): Stretch[] {
  const source = diff ?? file;
  if (!source) return [];

  const read =
    stretches.get(source) ??
    ("files" in source ? stretchesOfDiff(source) : [stretchOfFile(source)]);
  stretches.set(source, read);
  return read;
}

const wholes = new WeakMap<object, Stretch>();

/** The whole file that a hunk lies in, if that was captured. Ask only where a hunk has a lead. */
export function wholeOf(stretch: Stretch): Stretch {
  const { file } = stretch;
  if (!file) return stretch;
  const known = wholes.get(file);
  if (known) return known;

  const lines: Line[] = file.text
    .split("\n")
    .map((text, index) => ({ text, number: index + 1, added: false, moved: false }));
  for (const line of file.hunks.flatMap((hunk) => hunk.lines)) lines[line.number - 1] = line;
  const whole = { ...stretch, lines, file: undefined };
  wholes.set(file, whole);
  return whole;
}

export function scan(stretch: Stretch): ScannedLine[] {
  const known = scans.get(stretch);
  if (known) return known;

  const { lines, language } = stretch;
  const texts = lines.map(({ text }) => text);
  // Settings files mostly comment and quote as a shell does.
  const code = readCode(texts, language ?? "shell", lines[0]?.number === 1);
  const scanned = lines.map((line, at) => ({ code: "", commented: false, ...code[at], ...line }));
  scans.set(stretch, scanned);
  return scanned;
}

export function citeLine({ source, path }: Stretch, { number, text }: Line): ProposedCitation {
  const side = source === "diff" ? "new" : undefined;
  return { source, path, side, startLine: number, endLine: number, quote: text };
}

const scaffolding =
  /^(?:#{1,6}\s.*|[-*_=]{3,}|[-*]\s*\[[ xX]\].*|\*\*[^*]+\*\*:?|[-*>]|_No response_|N\/A)?$/is;

/** Comments, or several headings. A lone heading or a list of tasks may be the person's own. */
function showsTemplate(markdown: string): boolean {
  return markdown.includes("<!--") || (markdown.match(/^(?:#{1,6} |\*\*)/gm)?.length ?? 0) > 1;
}

/** Whether the person wrote anything, besides a template's comments, headings and checklists. */
export function hasOwnWords(markdown: string): boolean {
  if (!showsTemplate(markdown)) return markdown.trim() !== "";
  return markdown
    .replaceAll(/<!--[\s\S]*?(?:-->|$)/g, "")
    .split("\n")
    .some((line) => !scaffolding.test(line.trim()));
}

/** For each line, whether it lies inside a fenced block of code. */
export function fencedLines(lines: string[]): boolean[] {
  let inside = false;
  return lines.map((line) => {
    if (/^\s*(?:```|~~~)/.test(line)) inside = !inside;
    return inside;
  });
}
