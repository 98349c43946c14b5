import type { DiffFile } from "../../../platform/diffs/diff.ts";
import { reviewLimits } from "../../../platform/limits.ts";
import { literalPattern } from "../checkouts/checkout.ts";
import type { Citation } from "../observation.ts";
import type { Withholding } from "../sources/capture.ts";
import type { View } from "../sources/view.ts";
import type { ProposedCitation } from "./candidate.ts";
import { filesNamed, hunkSheets, type Sheet, sheetsAt, textSheet, wholeSheet } from "./sheets.ts";

/** A quote that was found, with what admission needs to know of its place. */
export interface Located {
  citation: Citation;
  /** Whether it is the work's own: a line that it changed, or words that came with it. */
  own: boolean;
  /** The cited lines in full, and the one above them. */
  lines: string[];
  lineAbove: string;
  /** Whether the work wrote the line so far below the first cited one. */
  wrote(offset: number): boolean;
  /** The file's path in the base, which outlasts a rename. */
  basePath: string;
  wholeFile: boolean;
}

interface Occurrence {
  sheet: Sheet;
  index: number;
  length: number;
}

/** Spacing, with blank lines, is all that a quote may get wrong. */
export function squeeze(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** Words that only open or close a block. */
const scaffolding = /^(?:end|else|fi|done|esac|then|do|begin|try|finally)$/;
const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{N}_]+/gu) ?? [];

/** Whether a quote says anything. A brace, a letter or a bare file name fits any claim at all. */
export function hasSubstance({ quote = "" }: ProposedCitation, { lines }: Located): boolean {
  if (lines.length === 0) return true;

  const source = lines.join("\n");
  const whole = new Set(wordsIn(source));
  const long = squeeze(quote).length >= Math.min(3, squeeze(source).length);
  const telling = (word: string): boolean =>
    !scaffolding.test(word) && (whole.has(word) || (word.length > 3 && source.includes(word)));
  return long && wordsIn(quote).some(telling);
}

function occurrencesIn(sheet: Sheet, quote: string[]): Occurrence[] {
  const last = quote.length - 1;
  const fits = (line: string, offset: number): boolean => {
    const part = quote[offset] ?? "";
    if (last === 0) return line.includes(part);
    if (offset === 0) return line.endsWith(part);
    return offset === last ? line.startsWith(part) : line === part;
  };

  const [word = ""] = quote[0]?.split(" ") ?? [];
  const written = sheet.lines.flatMap((line, index) => (line.trim() ? index : []));
  const found: Occurrence[] = [];
  for (const [at, index] of written.entries()) {
    if (!sheet.lines[index]?.includes(word)) continue;

    const end = written[at + last];
    const holds = (_: string, offset: number): boolean =>
      fits(squeeze(sheet.lines[written[at + offset] ?? -1] ?? ""), offset);
    if (end !== undefined && quote.every(holds))
      found.push({ sheet, index, length: end - index + 1 });
  }
  return found;
}

function touchesChange({ sheet, index, length }: Occurrence): boolean {
  const { hunk, whole } = sheet;
  if (whole)
    return Array.from({ length }, (_, at) => index + at + 1).some((line) => whole.added.has(line));
  const lines = hunk?.lines.slice(index, index + length) ?? [];
  return lines.some(({ kind }) => kind !== "context");
}

/** The quote as it was given, then without the line numbers and signs that a prompt prints. */
function readingsOf(quote: string): string[][] {
  const lines = quote
    .replace(/^\s*\n/, "")
    .trimEnd()
    .split("\n");
  const bare = lines.map((line) => line.replace(/^(?:\d+(?:[+\- ]|$)|[+-])/, ""));
  return [lines, bare]
    .map((reading) => reading.map(squeeze).filter(Boolean))
    .filter((reading) => reading[0]);
}

function choose(found: Occurrence[], proposed: ProposedCitation): Occurrence | undefined {
  const { startLine, endLine = startLine, side = "new", source } = proposed;
  const prefer = (list: Occurrence[], test: (each: Occurrence) => boolean): Occurrence[] =>
    list.some(test) ? list.filter(test) : list;
  const favoured = (list: Occurrence[]): Occurrence[] =>
    prefer(
      prefer(list, ({ sheet }) => sheet.source === source),
      ({ sheet }) => (sheet.hunk?.side ?? side) === side,
    );

  const atItsLines = favoured(
    found.filter(({ sheet, index }) => {
      const line = sheet.firstLine + index;
      return (
        startLine !== undefined && line >= startLine && line <= Math.max(startLine, endLine ?? 0)
      );
    }),
  );
  const inOneFile = new Set(atItsLines.map(({ sheet }) => sheet.path)).size === 1;
  if (inOneFile) return prefer(atItsLines, touchesChange)[0];

  const [only, another] = favoured(found);
  return another ? undefined : only;
}

/** Finds these words with any white space between them. */
function loosely(opening: string): RegExp {
  return new RegExp(literalPattern(opening.slice(0, 200).trim()).split(/ +/).join("\\s+"));
}

/** Whole lines, unless they are long: then as much as fits, from where the quote begins. */
function excerpt(lines: string[], opening: string): string {
  const whole = lines.join("\n");
  if (whole.length <= reviewLimits.quoteCharacters) return whole;

  const from = Math.max(0, whole.search(loosely(opening)));
  return whole.slice(from, from + reviewLimits.quoteCharacters).replace(/[\uD800-\uDBFF]$/, "");
}

const isOwnWords = (source: string): boolean =>
  !["checkout", "requirement", "rules"].includes(source);

function wrote({ source, hunk, whole }: Sheet, index: number): boolean {
  if (hunk) return hunk.lines[index]?.kind === "added";
  return whole ? whole.added.has(index + 1) : isOwnWords(source);
}

function describe(occurrence: Occurrence, opening: string): Located {
  const { sheet, index, length } = occurrence;
  const { source, path, hunk } = sheet;
  const lines = sheet.lines.slice(index, index + length);
  const quote = excerpt(lines, opening);
  const below = quote.split("\n").length - 1;
  const startLine = sheet.firstLine + index;
  const citation: Citation = { source, path, startLine, endLine: startLine + below, quote };

  const lastLine = hunk?.lines[index + below];
  if (hunk && lastLine) {
    const { oldLine, newLine } = lastLine;
    citation.side = hunk.side;
    citation.anchor = { oldPath: hunk.file.oldPath, oldLine, newLine };
  }
  return {
    citation,
    own: source === "diff" ? touchesChange(occurrence) : isOwnWords(source),
    lines,
    lineAbove: sheet.lines[index - 1] ?? "",
    wrote: (offset) => wrote(sheet, index + offset),
    basePath: (hunk ?? sheet.whole)?.file.oldPath ?? path,
    wholeFile: false,
  };
}

/** A file with no line to quote is quoted by its name, at line 0. */
function wholeFile(file: DiffFile): Located {
  for (const sheet of hunkSheets(file)) {
    const index = sheet.hunk?.lines.findIndex(
      ({ kind, text }) => kind !== "context" && text.trim(),
    );
    if (index !== undefined && index >= 0) {
      return { ...describe({ sheet, index, length: 1 }, ""), wholeFile: true };
    }
  }
  const { path, oldPath } = file;
  const citation = { source: "diff", path, startLine: 0, endLine: 0, quote: path };
  return {
    citation,
    own: true,
    lines: [],
    lineAbove: "",
    wrote: () => false,
    basePath: oldPath,
    wholeFile: true,
  };
}

/** `checkoutFiles` holds the text of the checkout's files that the candidate names. */
export function locate(
  proposed: ProposedCitation,
  view: View,
  checkoutFiles: ReadonlyMap<string, string>,
): Located | Withholding {
  const { source, path, quote } = proposed;
  if (source !== undefined && !view.reads.some((kind) => kind === source)) {
    const detail = `The practice reads only ${view.reads.join(", ")}, and a citation names another source.`;
    return { reason: "undeclared_source_cited", detail };
  }
  if (!quote?.trim()) {
    const [file] = path === undefined || quote !== undefined ? [] : filesNamed(view, path);
    return file
      ? wholeFile(file)
      : { reason: "citation_missing", detail: "A citation has no quote." };
  }

  // A change may edit the file of a rule, and its words there are no rule.
  if (source === "rules" && view.reads.length > 1) {
    const { rules } = view.sources;
    return locate(proposed, { ...view, reads: [source], sources: { rules } }, checkoutFiles);
  }

  const inCheckout = view.reads.includes("checkout") ? checkoutFiles.get(path ?? "") : undefined;
  const ownSheets = sheetsAt(view, path);
  const fileSheets = (): Sheet[] =>
    inCheckout === undefined
      ? filesNamed(view, path).flatMap(wholeSheet)
      : [textSheet("checkout", path ?? "", inCheckout)];
  let ambiguous = false;

  for (const reading of readingsOf(quote)) {
    const find = (sheets: Sheet[]): Occurrence[] =>
      sheets.flatMap((sheet) => occurrencesIn(sheet, reading));
    const own = find(ownSheets).filter(
      (each) => each.sheet.hunk?.side !== "old" || touchesChange(each),
    );
    const inHunks = choose(own, proposed);
    if (inHunks && inHunks.sheet.firstLine + inHunks.index === proposed.startLine) {
      return describe(inHunks, reading[0] ?? "");
    }

    // A line that is in both is cited in the diff, where a note can sit on it.
    const lineOf = ({ sheet, index }: Occurrence) => `${sheet.firstLine + index} ${sheet.path}`;
    const shown = new Set(own.filter(({ sheet }) => sheet.hunk?.side !== "old").map(lineOf));
    const found = [...own, ...find(fileSheets()).filter((each) => !shown.has(lineOf(each)))];

    const chosen = choose(found, proposed) ?? choose(own.filter(touchesChange), proposed);
    if (chosen) return describe(chosen, reading[0] ?? "");
    ambiguous ||= found.length > 0;
  }

  const where = path === undefined ? "the sources" : JSON.stringify(path.slice(0, 200));
  return ambiguous
    ? {
        reason: "quote_ambiguous",
        detail: `A quote is not at its lines, and is in ${where} more than once.`,
      }
    : {
        reason: "quote_not_found",
        detail: `A quote is not in ${where}, as far as this practice reads it.`,
      };
}
