import { lineScript, type Place } from "../reading/answers.ts";
import { isCode, isShipped } from "../reading/paths.ts";

const catchesAll =
  /\bcatch\s*(?:\(\s{0,40}(?:final\s{1,40})?(?:\\?(?:Exception|Throwable)\b\s{0,40})?(?:\$?(?<name>[a-z]\w*))?(?::\s*(?:any|unknown|Exception|Throwable))?\s*\)\s*)?\{(?<rest>.*)/;
const exceptsAll = /^\s*except(?:\s+(?:Base)?Exception(?:\s+as\s+\w+)?)?\s*:(?<rest>.*)$/;

/** The lines of a handler that catches everything and does nothing, as offsets from its first. */
function emptyHandler({ stretch, line, near }: Place): number[] | null {
  const python = stretch.language === "python";
  const groups = (python ? exceptsAll : catchesAll).exec(line.code)?.groups;
  // JavaScript's `catch {` declines the error as plainly as naming it `ignored` does.
  const declined = stretch.language === "javascript" && !groups?.name;
  if (!groups || declined || /^(?:ignored?|expected|unused)/.test(groups.name ?? "")) return null;

  const nothing = python ? /^\s*pass\s*$/ : /^\s*\}/;
  if (groups.rest?.trim()) return nothing.test(groups.rest) ? [0] : null;
  const last = near(1)?.text.trim() === "" ? 2 : 1;
  return nothing.test(near(last)?.code ?? "") ? [0, last] : null;
}

/** A comment on the handler or on its `try`, which is taken to be at most this far above. */
const explanationWithin = 5;

export const swallowedErrors = lineScript({
  // Go, Rust and the shell have no handlers.
  reads: ({ path, language }) =>
    isCode(path) && isShipped(path) && !["go", "rust", "shell"].includes(language ?? ""),
  knows: ({ language }) => language !== null && language !== "ruby",
  hint: /\bcatch\b|\bexcept\b/,
  find(place) {
    const handler = emptyHandler(place);
    if (!handler) return null;

    const above = Array.from({ length: explanationWithin }, (_, index) => -1 - index);
    const opening = above.find((offset) => /\btry\b/.test(place.near(offset)?.code ?? "")) ?? 0;
    const around = [...above.filter((offset) => offset >= opening - 1), ...handler];
    const explained = around.some((offset) => place.near(offset)?.commented);
    return explained ? null : "This catches every error and drops it, and nothing says why.";
  },
  suggestion: "Catch only the error that is expected, report it, or say why it is safe to ignore.",
  whenMet: "No written `catch` or `except` of every error is empty and unexplained.",
});
