import { mask } from "../../platform/masking/masking.ts";
import type { ProposedProblem } from "./admission/candidate.ts";
import { type Located, squeeze } from "./admission/citations.ts";
import type { AdmittedProblem } from "./observation.ts";
import { linesOfFix } from "./problem.ts";
import type { View } from "./sources/view.ts";

const fixCharacters = 4000;
/** Each costs a parse of its whole file. */
const fixesChecked = 20;

/** What a reader of the fix would not see, or would see in another order. */
const hidden = /[^\P{Cc}\n\t]|[\p{Bidi_Control}\p{Cs}\u200b\u2028\u2029\ufeff\ufffd]/u;

const indentOf = (line = ""): string => line.slice(0, line.length - line.trimStart().length);

/** A writer who left the indentation out of the quote has left it out of the fix too. */
function indented(fix: string[], quote: string[], real: string[]): string[] {
  const indent = indentOf(real[0]);
  if (indentOf(quote[0]) !== "" || indentOf(fix[0]) !== "") return fix;

  const later = fix.slice(1).filter((line) => line.trim());
  const opensBlock = /[:{([]$/.test(fix[0]?.trimEnd() ?? "");
  const shallow = later.some(
    (line, index) => indentOf(line).length < indent.length + Number(opensBlock && index === 0),
  );
  const throughout = real.length > 1 ? quote.at(-1) !== real.at(-1) : shallow;
  return fix.map((line, index) => (line && (throughout || index === 0) ? indent + line : line));
}

/** After a quote of part of a line, only a fix that repeats the rest is surely for the whole. */
function coversWholeLines(fix: string, quote: string, real: string): boolean {
  const [whole, part] = [squeeze(real), squeeze(quote)];
  const at = whole.indexOf(part);
  // Admission found it, so what it has beyond the lines is their numbers and signs.
  if (at < 0) return part.includes(squeeze(real.split("\n")[0] ?? ""));
  const written = squeeze(fix);
  return written.includes(whole.slice(0, at)) && written.includes(whole.slice(at + part.length));
}

/** A proposed fix as whole lines for those at `place`. Nothing if it is not surely that, or unsafe. */
export function fitFix(
  { fix, message, suggestion, citations: [cited] }: ProposedProblem,
  place: Located,
  byModel: boolean,
): string | undefined {
  const { source, side, quote: real } = place.citation;
  if (fix === undefined || !cited?.quote || fix.length > fixCharacters) return undefined;
  if ((source !== "diff" && source !== "file") || side === "old") return undefined;
  if (real !== place.lines.join("\n")) return undefined;

  const { startLine = 0, endLine } = cited;
  if (endLine !== undefined && endLine - startLine + 1 > place.lines.length) return undefined;

  const given = fix.trim() === "" ? "" : fix.replaceAll("\r\n", "\n").replace(/\n$/, "");
  // A model also writes "" for a field that it has no use for.
  const asksToDelete = /\b(?:remov|delet|drop)/i.test(`${message} ${suggestion ?? ""}`);
  if (given === "" && byModel && !asksToDelete) return undefined;
  if (given.startsWith("```") && !real.startsWith("```")) return undefined;
  if (!coversWholeLines(given, cited.quote, real)) return undefined;

  const quoted = cited.quote.trimEnd().split(/\r?\n/);
  const fitted = indented(linesOfFix(given), quoted, place.lines).join("\n");
  const secret = `${real}${fitted}`.includes("[masked:") || mask(fitted) !== fitted;
  return fitted === real || secret || hidden.test(fitted) ? undefined : fitted;
}

/** The file with the fix in place of its quote, or null if the quote is not at its lines. */
function fixed(text: string, { fix = "", citations: [place] }: AdmittedProblem): string | null {
  if (!place) return null;
  const lines = text.split("\n");
  const count = place.endLine - place.startLine + 1;
  const replaced = lines.splice(place.startLine - 1, count, ...linesOfFix(fix));
  return replaced.join("\n").trim() === place.quote.trim() ? lines.join("\n") : null;
}

async function holds(problem: AdmittedProblem, { sources }: View): Promise<boolean> {
  const path = problem.citations[0]?.path ?? "";
  const before = sources.file?.text ?? sources.diff?.files.find((file) => file.path === path)?.text;
  const after = before ? fixed(before, problem) : null;
  if (!before || after === null) return false;

  const { breaksSyntax } = await import("../../platform/syntax/errors.ts");
  return !(await breaksSyntax(path, before, after));
}

/** Takes away each fix that does not apply to its whole file, or that breaks the file's syntax. */
export async function withCheckedFixes<Problem extends AdmittedProblem>(
  problems: Problem[],
  view: View,
): Promise<Problem[]> {
  const checked: Problem[] = [];
  let left = fixesChecked;
  for (const problem of problems) {
    const { fix, ...unfixed } = problem;
    const stands = fix !== undefined && left-- > 0 && (await holds(problem, view));
    checked.push(stands ? problem : (unfixed as Problem));
  }
  return checked;
}
