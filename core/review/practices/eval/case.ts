/** One small change, with a model-labelled answer for one practice. */
export interface EvalCase {
  practice: string;
  title: string;
  body?: string;
  /** By path: the lines of one hunk, each signed as in a diff. */
  files: Record<string, string>;
  /** Text on the lines that a right answer may cite. A case with none breaks no rule. */
  faultAt?: string[];
}

/** The hunks of cases are written as template strings, which open with a line break. */
export function diffOfHunks(files: Record<string, string>): string {
  const patches = Object.entries(files).map(([path, hunk]) => {
    const lines = hunk
      .replace(/^\n/, "")
      .split("\n")
      .map((line) => line || " ");
    const [before, after] = ["+", "-"].map(
      (sign) => lines.filter((line) => !line.startsWith(sign)).length,
    );
    return [
      `diff --git a/${path} b/${path}`,
      before ? `--- a/${path}` : "--- /dev/null",
      after ? `+++ b/${path}` : "+++ /dev/null",
      `@@ -${before ? 1 : 0},${before} +${after ? 1 : 0},${after} @@`,
      ...lines,
    ].join("\n");
  });
  return patches.map((patch) => `${patch}\n`).join("");
}
