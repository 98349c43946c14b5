import type { AdmittedProblem, Citation } from "./observation.ts";

export function isInFile({ source }: Pick<Citation, "source">): boolean {
  return source === "diff" || source === "file" || source === "checkout";
}

/** The lines that a fix puts in. The empty fix puts in none. */
export function linesOfFix(fix: string): string[] {
  return fix === "" ? [] : fix.split("\n");
}

/** Equal for problems that say the same thing of different places, which one note can cover. */
export function repeatKey(practice: string, problem: AdmittedProblem): string {
  const { identity, severity, message, citations } = problem;
  const inFile = citations[0] && isInFile(citations[0]);
  return JSON.stringify([practice, severity, inFile ? message.replaceAll(/\s+/g, " ") : identity]);
}
