import { codePaths, forScans, type Group, testPaths, type Written } from "../entry.ts";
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

const swallowedErrors = lineScript({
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

const shippedCode = { paths: codePaths, ignorePaths: testPaths };

const failuresStayVisible: Written = {
  title: "Never let a failure pass for success",
  startsOn: true,
  appliesWhen: {
    ...shippedCode,
    mentions: ["catch", "except", "rescue", "err", "unwrap_or", ".ok()", "fetch(", "|| true"],
  },
  severity: "major",
  criteria:
    "Not met when written code carries on as if an operation had worked after it failed: it discards a returned error, turns a failure into an empty or default value that callers cannot tell from a real one, or reports success regardless. Quote the line, and say what a user would then see. Best-effort clean-up, a fallback that a name or comment explains, and an error passed upwards are fine. Leave wholly empty handlers to another practice.",
  guidance:
    "A hidden failure comes back later as wrong data, with no trail. Good code either handles an error so that the caller's promise still holds, or passes it on.",
};

export const errorHandling: Group = {
  "explain-ignored-errors": {
    title: "Say why an error is ignored",
    startsOn: true,
    script: { bundled: "swallowed-errors", run: swallowedErrors },
    criteria:
      "In shipped code, a handler that catches every error and does nothing has a comment on it or on its `try`, or declines the error, by naming it as ignored or not at all.",
    guidance:
      "An empty handler hides the error that its author expected, and every other as well. A good one catches one kind, and says why dropping it is safe.",
  },
  "failures-stay-visible": failuresStayVisible,
  "files-keep-failures-visible": {
    ...forScans(failuresStayVisible, "Files let no failure pass for success"),
    startsOn: false,
  },
  "errors-name-their-cause": {
    title: "Make an error name its cause",
    startsOn: false,
    appliesWhen: { ...shippedCode, mentions: ["throw", "raise", "errorf", "errors.new", "panic"] },
    criteria:
      "Not met when a written error message would leave its reader unable to tell what failed (“invalid input”, “something went wrong”) although the code has the facts at hand, or when one error replaces another and drops it as the cause. Messages that are vague on purpose, as for a failed sign-in, are fine.",
    guidance:
      "The message is read by someone who is stuck and cannot see the code. A good one names the thing, what was wrong with it, and what to do.",
  },
  "release-what-you-take": {
    title: "Release what you take, on every path",
    startsOn: false,
    appliesWhen: { ...shippedCode, mentions: ["open", "lock", "acquire", "connect", "begin"] },
    severity: "major",
    criteria:
      "Not met when written code takes a file, lock, connection or transaction, and a return or an error that is visible in the diff leaves it held. Quote the taking and the leaking path. If it is handed to a caller, or the end of the function is not shown, there is no problem to report.",
    guidance:
      "Leaks sit on the error path, so they strike when the system is already in trouble. Good code ties the release to the scope, with `finally`, `defer`, `with` or `using`.",
  },
};
