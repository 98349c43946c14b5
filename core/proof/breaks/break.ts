export type BreakLanguage = "javascript" | "python" | "go" | "rust" | "java";

/**
 * A place in changed code that asks the language's switch, by its id, when it runs. The switch
 * notes that the place was reached, and says whether it is the one break that is on.
 */
interface Point {
  /** Unique across a proof, from 1. */
  id: number;
  /** From the repository's root. */
  path: string;
  line: number;
}

/** A changed statement, watched only to learn which tests run it. */
export interface Watch extends Point {
  endLine: number;
}

/** One small, deliberate fault. */
export interface Break extends Point {
  /** Offsets in the file's text. Putting `replacement` there makes the break with no switch. */
  start: number;
  end: number;
  replacement: string;
  operator: string;
}

/** Changed lines that got no watch and no break, and so go untried. */
export interface Unwired {
  line: number;
  endLine: number;
  reason: string;
}

/** A changed file, with all its breaks written in and off. Its lines keep their numbers. */
export interface Wired {
  path: string;
  language: BreakLanguage;
  text: string;
  watches: Watch[];
  /** On each line, the likeliest to go unnoticed come first. */
  breaks: Break[];
  unwired?: Unwired[];
  /** Code that a build may leave out. */
  optional?: Pick<Watch, "line" | "endLine">[];
}

/** The function that wired code calls with a point's id, for a boolean. A test tool supplies it. */
export const switchNames: Record<BreakLanguage, string> = {
  javascript: "__assayOn",
  python: "__assay_on__",
  go: "assayOn",
  rust: "crate::__assay::on",
  java: "assay.Switch.on",
};
