import { addedLines, type DiffFile } from "../../../../platform/diffs/diff.ts";
import type { ProposedProblem } from "../../../examine/admission/candidate.ts";
import type { Script } from "../../../examine/scripts/script.ts";
import { citePassage, doesNotApply, judged, lineScript } from "../reading/answers.ts";
import { citeLine, type Stretch, scan, stretchesOf } from "../reading/lines.ts";
import {
  isCode,
  isFixture,
  isProse,
  isShipped,
  isTest,
  type Language,
  languageOf,
} from "../reading/paths.ts";
import { fencedLines, hasOwnWords } from "../reading/prose.ts";

export const missingDescription: Script = ({ sources: { description } }) => {
  if (!description) return doesNotApply("There is no description to read.");
  if (hasOwnWords(description.body.text)) return judged([], "It has a description.");

  const problem = {
    message: description.body.text.trim()
      ? "The description holds only its template."
      : "The description is empty.",
    suggestion: "Say what this is for, and how a reader can check it.",
    duty: "Write a description.",
    citations: [citePassage("description", description.title)],
  };
  return judged([problem], "");
};

const reviewableLines = 1000;
/** A line with no word in it is blank, a bracket, or a row of numbers. */
const word = /\b[a-z_]\w/i;

export const oversizedChange: Script = ({ sources: { diff } }) => {
  const counted = (path: string) => isCode(path) && isShipped(path);
  const written = stretchesOf({ diff }).filter(
    ({ path, generated }) => !generated && counted(path),
  );

  // A patch that is past the size limit has no lines to sort, so it counts by how much it grows.
  const counts = new Map<string, number>();
  for (const { path, unread, skipped, additions, deletions } of diff?.files ?? []) {
    const grows = unread === "too_large" && !skipped && additions > deletions;
    if (grows && counted(path)) counts.set(path, additions - deletions);
  }
  for (const { path, lines } of written) {
    const fresh = lines.filter(({ added, moved, text }) => added && !moved && word.test(text));
    counts.set(path, (counts.get(path) ?? 0) + fresh.length);
  }

  const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
  const [largest] = [...counts].sort((a, b) => b[1] - a[1]);
  const whenMet = `The change writes ${total} lines of code.`;
  if (!largest || total <= reviewableLines) return judged([], whenMet);

  const problem = {
    message: `The change writes more than ${reviewableLines} lines of code, besides tests, moved lines and generated files.`,
    suggestion: "Split it into steps that can each be reviewed in one sitting.",
    duty: "Keep a change small enough to review.",
    citations: [{ source: "diff", path: largest[0] }],
  };
  return { outcome: "not_met", summary: whenMet, problems: [problem] };
};

/** Git labels a side with a name. A label in capitals, such as SEARCH, is some other format's. */
const marker = /^([<>])\1{6}(?:$| (?:HEAD|LOCAL|REMOTE|OURS|THEIRS|(?![A-Z]+$)\S))/;

function markersIn(stretch: Stretch, open: Set<string>): ProposedProblem[] {
  const { path, lines } = stretch;
  if (!lines.some(({ text }) => marker.test(text))) return [];

  // Documents and tests show conflicts on purpose, inside a fence or a string. One that lands in a
  // fence which was already there is real.
  const shown = isProse(path)
    ? fencedLines(lines.map(({ text, added }) => (added ? text : "")))
    : scan(stretch).map(({ code }) => isTest(path) && code.startsWith("___"));

  return lines.flatMap((line, index) => {
    const sign = line.added && !shown[index] && marker.exec(line.text)?.[1];
    if (!sign || (sign === ">" && (open.delete(path) || line.text.length === 7))) return [];
    if (sign === "<") open.add(path);
    return {
      message: "A merge conflict marker was left in the file.",
      suggestion: "Resolve the conflict, and remove its markers.",
      citations: [citeLine(stretch, line)],
    };
  });
}

export const conflictMarkers: Script = ({ sources }) => {
  const open = new Set<string>();
  const problems = stretchesOf(sources)
    .filter(({ path }) => !isFixture(path) && !/\.(?:diff|patch|snap)$/.test(path))
    .flatMap((stretch) => markersIn(stretch, open));
  return judged(problems, "No conflict marker was left.");
};

const outputFolder =
  /^(?:.*?\/)??(?:node_modules|__pycache__|\.(?:next|nuxt|venv|tox|gradle|terraform|turbo|nyc_output|(?:pytest|mypy|ruff)_cache|parcel-cache)|[^/]+\.egg-info|htmlcov|coverage\/lcov-report|target\/(?:debug|release|classes)|(?:bin|obj)\/(?:Debug|Release)|CMakeFiles)\//;
const bundleFolder = /^(?:.*?\/)??(dist|build|out|target)\//;
const compiledName =
  /(?:[.-](?:min|bundle|chunk|[0-9a-f]{8,})|\/bundle)\.(?:[cm]?js|css)$|\.(?:map|exe|dll|so|dylib|a|jar|war)$/;
const strayName =
  /(?:^|\/)(?:\.DS_Store|Thumbs\.db|a\.out|\.coverage|coverage\/(?:lcov\.info|coverage-final\.json)|(?:npm-debug|yarn-error)\.log|[^/]+\.(?:py[co]|class|o|orig|rej|sw[op]|tsbuildinfo))$/;

/** The folder of build output that holds the file, or the file itself if it is a stray. */
function outputPlace({ path, skipped }: DiffFile): string | null {
  const bundle = bundleFolder.exec(path);
  // `build/` and `out/` hold hand-written scripts as often as output.
  const compiled =
    bundle?.[1] === "dist"
      ? /\.(?:[cm]?js|css|d\.ts|whl|tar\.gz)$/.test(path) || compiledName.test(path)
      : compiledName.test(path) || (skipped === "generated" && languageOf(path) === "javascript");
  const stray = strayName.test(path) ? path : null;
  return outputFolder.exec(path)?.[0] ?? (bundle && compiled ? bundle[0] : stray);
}

export const buildOutput: Script = ({ sources: { diff } }) => {
  const files = (diff?.files ?? []).filter(({ path }) => !isFixture(path));
  const byPlace = Map.groupBy(files, outputPlace);

  const problems = [...byPlace].flatMap(([place, held]) => {
    // A folder whose files were already tracked is committed on purpose.
    const isNew = held.every(({ status }) => status === "added");
    const first = held.find(({ hunks }) => hunks.length > 0) ?? held[0];
    if (!place || !first || !isNew) return [];
    return {
      message: place.endsWith("/")
        ? `The folder ${place} is written by a tool, and was committed.`
        : "This file is left behind by a tool, and was committed.",
      suggestion: "Remove it from the change, and add it to .gitignore.",
      citations: [{ source: "diff", path: first.path }],
      ...(addedLines(first).length === 0 && { duty: "Keep build output out of the repository." }),
    };
  });
  return judged(problems, "No build output was added.");
};

const breakpoints: Partial<Record<Language, RegExp>> = {
  javascript: /(?:^|[;{)])\s*debugger\s*(?:[;}]|$)/,
  python: /(?:^|[;:])\s*(?:breakpoint|(?:i?pdb|pudb)\.set_trace)\(\)/,
  ruby: /(?:^|;)\s*(?:binding\.(?:pry|irb|break)\b|(?:byebug|debugger)\s*$)/,
  rust: /(?<![\w$])dbg!\(/,
  go: /\bruntime\.Breakpoint\(\)/,
  c_like: /^\s*(?:System\.Diagnostics\.)?Debugger\.(?:Break|Launch)\(\)/,
};

export const debuggerStatements = lineScript({
  reads: ({ path }) => isCode(path) && !isFixture(path) && !/debug/i.test(path),
  hint: /debug|break|set_trace|binding\.|dbg!/i,
  find: ({ stretch: { language }, line }) =>
    language && breakpoints[language]?.test(line.code)
      ? "A debugging statement was left in."
      : null,
  suggestion: "Remove it.",
  whenMet: "No debugging statement was left in.",
});
