import { codePaths, type Group, testPaths } from "../entry.ts";
import { lineScript } from "../reading/answers.ts";
import { isCode } from "../reading/paths.ts";

const reminder = /\b(?:TO-?DO|FIX-?ME)\b/;
const tracked = /#\d+|\b[A-Z][A-Z\d]+-\d+|https?:\/\//;

const untrackedReminders = lineScript({
  reads: ({ path }) => isCode(path),
  hint: reminder,
  find({ line, near }) {
    const inComment = line.commented && !line.code[line.text.search(reminder)]?.trim();
    const linked =
      tracked.test(line.text) || (near(1)?.commented && tracked.test(near(1)?.text ?? ""));
    return inComment && !linked
      ? "This reminder names no issue, so nothing will bring it back."
      : null;
  },
  suggestion: "Do it now, or file an issue and name it here.",
  whenMet: "No reminder lacks an issue.",
});

export const codeClarity: Group = {
  "words-match-code": {
    title: "Keep names and comments true",
    startsOn: true,
    appliesWhen: { paths: codePaths, minChangedLines: 2 },
    criteria:
      "Not met when, after the change, a name or a comment says something that the code beside it contradicts: another number, unit or condition, or a getter that now writes. Quote the changed line first, then the words. Names that could be better and comments that are missing are not problems.",
    guidance:
      "Readers believe the words and skip the code, so a false comment does more harm than none. A good change rereads the lines around what it touched.",
  },
  "keep-code-maintainable": {
    title: "Leave code easy to change",
    startsOn: false,
    appliesWhen: { paths: codePaths, minChangedLines: 5 },
    reads: { diff: "required", checkout: "optional" },
    criteria:
      "Not met when written code works but will plainly cost its next reader: logic or a constant that is repeated and must be kept in step, code that nothing reaches or uses, an unexplained number, a function with several unrelated jobs, nesting that an early return would undo, a type that is widened to silence its checker, or a hand-made form of what the language offers. Name the simpler form. Formatting, and choices that the code around it also makes, are fine.",
    guidance:
      "Code is changed far more often than it is written, and each needless turn is paid for every time. Good code says a thing once, in the plainest form that its language has.",
  },
  "no-commented-out-code": {
    title: "Delete code instead of commenting it out",
    startsOn: false,
    appliesWhen: { paths: codePaths, minChangedLines: 3 },
    severity: "trivial",
    criteria:
      "Not met when the change leaves three or more lines of former code in a comment, or behind a condition that is always false, with no reason given. Examples of use in documentation comments are fine.",
    guidance:
      "Nobody dares remove it, and it rots while the code around it moves on. Good code holds only what runs; the history keeps the rest.",
  },
  "reuse-what-exists": {
    title: "Reuse what the repository already has",
    startsOn: false,
    appliesWhen: { paths: codePaths, ignorePaths: testPaths, minChangedLines: 20 },
    reads: { diff: "required", checkout: "optional" },
    criteria:
      "Not met when the change writes a general function that does what an existing, reachable one does. Search the checkout, and quote the new function first, then the existing one. Code that only looks alike, or that lies in a package which this one cannot import, is fine.",
    guidance:
      "Two copies of a rule become two rules at the first fix. A good change looks before it writes, and extends what it finds.",
  },
  "track-your-reminders": {
    title: "Tie each reminder to an issue",
    startsOn: false,
    severity: "trivial",
    script: { bundled: "untracked-reminders", run: untrackedReminders },
    criteria: "Each written comment that marks work as still to do names an issue or gives a link.",
    guidance:
      "A reminder in a comment is seen only by whoever is already there. A good one points to an issue, where it can be ranked or closed.",
  },
  "files-have-one-job": {
    title: "Give each file one job",
    startsOn: false,
    kinds: ["file"],
    appliesWhen: { paths: codePaths, ignorePaths: testPaths },
    reads: { file: "complete" },
    severity: "trivial",
    criteria:
      "Not met when a file of more than 300 lines holds two substantial parts that share no data and would change for different reasons. Quote the first line of each. Length alone is not a problem.",
    guidance:
      "A file with several jobs is hard to name, to find and to change without conflicts. A good one can be summed up in its name.",
  },
};
