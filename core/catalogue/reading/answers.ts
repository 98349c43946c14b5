import type { Candidate, ProposedCitation, ProposedProblem } from "../../admission/candidate.ts";
import type { Script } from "../../scripts/script.ts";
import type { Passage, SourceKind } from "../../sources/sources.ts";
import { citeLine, type ScannedLine, type Stretch, scan, stretchesOf } from "./lines.ts";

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
  /** The lines of the same stretch, `offset` away. */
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
    stretch.lines.flatMap(({ added, moved, text }, index) => {
      if (!added || moved || !hint.test(text)) return [];

      const lines = scan(stretch);
      const line = lines[index];
      const message = line && find({ stretch, line, near: (offset) => lines[index + offset] });
      return message ? { message, citations: [citeLine(stretch, line)] } : [];
    }),
  );
}

/** A script that judges each written line by itself. It passes over generated files. */
export function lineScript(rule: LineSearch & { suggestion: string; whenMet: string }): Script {
  return ({ sources }) => {
    const read = stretchesOf(sources).filter((one) => !one.generated && rule.reads(one));
    if (read.length === 0) return doesNotApply("No file is of a kind that this practice reads.");

    const { suggestion, whenMet } = rule;
    return judged(
      findLines(read, rule).map((found) => ({ ...found, suggestion })),
      whenMet,
    );
  };
}
