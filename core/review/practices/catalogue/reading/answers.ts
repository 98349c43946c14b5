import type {
  Candidate,
  ProposedCitation,
  ProposedProblem,
  ScriptUnread,
} from "../../../examine/admission/candidate.ts";
import type { Script } from "../../../examine/scripts/script.ts";
import type { Passage, SourceKind } from "../../../examine/sources/sources.ts";
import { scannedCharacters } from "./code.ts";
import { citeLine, type ScannedLine, type Stretch, scan, stretchesOf, wholeOf } from "./lines.ts";

export function doesNotApply(summary: string): Candidate {
  return { outcome: "does_not_apply", summary };
}

export function judged(problems: ProposedProblem[], whenMet: string): Candidate {
  const [first] = problems;
  if (!first) return { outcome: "met", summary: whenMet };

  const more = problems.length > 1 ? ` There are ${problems.length} such places.` : "";
  return { outcome: "not_met", summary: first.message + more, problems };
}

export function citePassage(source: SourceKind, passage: Passage, line = 1): ProposedCitation {
  const quote = passage.text.split("\n")[line - 1];
  return { source, path: passage.path, startLine: line, endLine: line, quote };
}

export interface Place {
  stretch: Stretch;
  line: ScannedLine;
  /** The lines `offset` away, as far as they were captured. */
  near(offset: number): ScannedLine | undefined;
}

export interface LineSearch {
  reads(stretch: Stretch): boolean;
  /** A cheap first test of the raw text, which spares most files the scan of their code. */
  hint: RegExp;
  /** What is wrong with a line that the work wrote, if anything. */
  find(place: Place): string | null;
}

export function findLines(
  stretches: Stretch[],
  { hint, find }: Omit<LineSearch, "reads">,
): { message: string; citations: ProposedCitation[] }[] {
  return stretches.flatMap((stretch) =>
    stretch.lines.flatMap(({ added, moved, text, number }) => {
      if (!added || moved || !hint.test(text)) return [];

      const lines = scan(wholeOf(stretch));
      const index = number - (lines[0]?.number ?? 1);
      const line = lines[index];
      const message = line && find({ stretch, line, near: (offset) => lines[index + offset] });
      return message ? { message, citations: [citeLine(stretch, line)] } : [];
    }),
  );
}

export interface LineRule extends LineSearch {
  /** Whether it can read a file that it concerns. By default, any language that Assay scans. */
  knows?(stretch: Stretch): boolean;
  suggestion: string;
  whenMet: string;
}

/** A script that judges each written line by itself. It passes over generated files. */
export function lineScript(rule: LineRule): Script {
  const { knows = ({ language }) => language !== null, hint, suggestion, whenMet } = rule;

  return ({ sources }) => {
    const concerned = stretchesOf(sources).filter((one) => !one.generated && rule.reads(one));
    const unread = concerned.flatMap((stretch): ScriptUnread[] => {
      const { path, lines } = stretch;
      const written = lines.filter(({ added }) => added);
      if (!knows(stretch)) return written.length > 0 ? [{ path, reason: "language_not_read" }] : [];
      const overlong = written.some(
        ({ text }) => text.length > scannedCharacters && hint.test(text),
      );
      return overlong ? [{ path, reason: "line_too_long" }] : [];
    });
    const read = concerned.filter(knows);
    if (read.length === 0) {
      return { ...doesNotApply("No file is of a kind that this practice reads."), unread };
    }

    const problems = findLines(read, rule).map((one) => ({ ...one, suggestion }));
    return { ...judged(problems, whenMet), unread };
  };
}
