import { differsByOneWord, type LineTraits, traitsOf } from "./likeness.ts";
import type { AdmittedProblem } from "./observation.ts";

interface Traits extends LineTraits {
  identity: string;
  message: string;
  inFile: boolean;
  side: string;
  path: string | undefined;
  startLine: number | undefined;
}

type Rule = (a: Traits, b: Traits) => boolean;

function describe({ identity, message, citations: [place] }: AdmittedProblem): Traits {
  return {
    // A file with no line to quote is quoted by its name, which a rename changes.
    ...traitsOf(place?.startLine ? place.quote : ""),
    identity,
    message,
    inFile: ["diff", "file", "checkout"].includes(place?.source ?? ""),
    side: place?.side ?? "new",
    path: place?.path,
    startLine: place?.startLine,
  };
}

const identity: Rule = (a, b) => a.identity === b.identity;
const code: Rule = (a, b) => a.inFile && b.inFile && a.side === b.side;
const file: Rule = (a, b) => code(a, b) && a.path === b.path;
const text: Rule = (a, b) => a.text === b.text;
const untitled: Rule = (a, b) => a.untitled === b.untitled;
const line: Rule = (a, b) => a.startLine === b.startLine;
const message: Rule = (a, b) => a.message === b.message;

/** What two problems must share to be one, surest first. */
const inPlace: Rule[][] = [[file, text, identity], [file, text], [identity]];
const afterEdits: Rule[][] = [
  [code, text, line],
  [code, text],
  [file, untitled, line],
  [file, untitled],
  [code, untitled, line],
  [code, untitled, message],
  [file, line, message],
  [file, line, differsByOneWord],
  [code, message, differsByOneWord],
];

/** What earlier observations of one practice named on the same item, newest first. */
export interface EarlierProblems {
  /** Not known to be gone, so each may have moved. */
  standing: AdmittedProblem[];
  /** These can only come back as they were. */
  gone: AdmittedProblem[];
}

/**
 * Admission derives an identity from a path and a line's words, and a rename changes either. This
 * gives each problem the identity of the earlier one that it continues, if there is one.
 */
export function carryIdentities(
  problems: AdmittedProblem[],
  earlier: EarlierProblems,
): AdmittedProblem[] {
  const now = problems.map(describe);
  const standing = earlier.standing.map(describe);
  const carried = new Map<number, string>();
  const taken = new Set<string>();

  function match(candidates: Traits[], ruleSets: Rule[][]): void {
    for (const rules of ruleSets) {
      for (const [index, problem] of now.entries()) {
        if (carried.has(index)) continue;
        const twin = candidates.find(
          (other) => !taken.has(other.identity) && rules.every((holds) => holds(problem, other)),
        );
        if (!twin) continue;
        carried.set(index, twin.identity);
        taken.add(twin.identity);
      }
    }
  }
  match(standing, inPlace);
  match(earlier.gone.map(describe), inPlace);
  match(standing, afterEdits);

  const own = new Set(problems.map((problem) => problem.identity));
  return problems.map((problem, index) => {
    let name = carried.get(index);
    // A new problem may stand where one that moved away got its identity.
    for (let count = 1; name === undefined; count++) {
      const next = count === 1 ? problem.identity : `${problem.identity}_${count}`;
      if (!taken.has(next) && (count === 1 || !own.has(next))) name = next;
    }
    taken.add(name);
    return { ...problem, identity: name };
  });
}
