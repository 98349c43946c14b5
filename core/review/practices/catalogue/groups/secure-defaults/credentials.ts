import { addedLines } from "../../../../../platform/diffs/diff.ts";
import type { CredentialMark } from "../../../../../platform/masking/masking.ts";
import type { ProposedCitation, ProposedProblem } from "../../../../examine/admission/candidate.ts";
import type { Script } from "../../../../examine/scripts/script.ts";
import { earlierCommits } from "../../../../examine/sources/history.ts";
import type { Commit, Sources } from "../../../../examine/sources/sources.ts";
import { citePassage, judged } from "../../reading/answers.ts";
import { citeLine, type Line, type Stretch, scan, stretchesOf } from "../../reading/lines.ts";
import { isShipped, isTest } from "../../reading/paths.ts";

const suggestion =
  "Revoke it now, since removing it leaves it in the history. Read its successor from a secret store.";

/** Firebase and Maps keys are meant to ship in clients, and are restricted at Google instead. */
const clientSettings = /(?:google-services\.json|GoogleService-Info\.plist|firebase[^/]{0,255})$/i;
const environmentFile = /(?:^|\/)\.env(?:\.(?:local|prod|production|staging))*$/;

/** Records and recordings, where a `token` is as often a cursor, and words for people. */
const dataFile =
  /\.(?:csv|tsv|jsonl|ndjson|svg|map|lock|sum|snap|har|po|pot|xlf|strings|patch|diff)$/i;
const templateName = /example|sample|template|\.dist$|openapi|swagger|locales?\/|i18n/i;

/** An unknown prefix and a test key's are masked to be safe, but show nothing at stake. */
const maskedOnly = ["token", "test_key"];

function isLeak(mark: CredentialMark, stretch: Stretch, index: number): boolean {
  const { kind, certain, random, long, harmless } = mark;
  const { path, language, generated } = stretch;
  if (kind === "private_key")
    return certain && !isTest(path) && !/(?:^|\/)_?examples?\//.test(path);
  if (harmless || (kind === "google_key" && clientSettings.test(path))) return false;
  if (certain || !isShipped(path)) return certain;
  if (maskedOnly.includes(kind)) return false;
  if (environmentFile.test(path)) return true;

  // A guess is made only where a secret would be put to use. In a comment, it takes a long one.
  const used = language || !(dataFile.test(path) || templateName.test(path));
  if (!random || !used || generated) return false;

  const { code = "", text = "", commented } = scan(stretch)[index] ?? {};
  if (language && language !== "shell" && code.includes("[masked:")) return false;
  const documentation = commented ? /^\s*(?:\*|\/\/[/!])/.test(text) : /^\s*_+$/.test(code);
  return /[^\s_"]/.test(code) || (Boolean(long) && !documentation);
}

function nameOf({ kind }: CredentialMark): string {
  return `A credential (${kind.replaceAll("_", " ")})`;
}

function describe(mark: CredentialMark): string {
  return `${nameOf(mark)} is written here.`;
}

interface Leak {
  stretch: Stretch;
  line: Line;
  mark: CredentialMark;
}

function leaksIn(sources: Partial<Sources>): Leak[] {
  return stretchesOf(sources).flatMap((stretch) =>
    // Masked lines look alike, so a replaced credential would pass for a moved one.
    stretch.lines.flatMap((line, index) => {
      const mark = line.added && line.credential;
      return mark && isLeak(mark, stretch, index) ? { stretch, line, mark } : [];
    }),
  );
}

/** A commit with no message has nothing to quote, so another commit or a file stands in. */
function citeCommit(commit: Commit, { diff, commits = [] }: Partial<Sources>): ProposedCitation {
  const worded = [commit, ...commits].find(({ text }) => text.trim());
  if (!worded) return { source: "diff", path: diff?.files[0]?.path };
  return citePassage(
    "commits",
    worded,
    worded.text.split("\n").findIndex((line) => line.trim()) + 1,
  );
}

/** Credentials that an earlier commit wrote, on lines that the whole change no longer shows. */
function leftInHistory({ diff, commits = [] }: Partial<Sources>): ProposedProblem[] {
  const keyOf = ({ text, credential }: Pick<Line, "text" | "credential">) =>
    JSON.stringify([text.trim(), credential?.certain, credential?.random]);
  const written = (diff?.files ?? []).flatMap(addedLines).filter(({ credential }) => credential);
  const known = new Set(written.map(keyOf));

  return commits.flatMap((commit) =>
    leaksIn({ diff: commit.exposed })
      .filter(({ line }) => !known.has(keyOf(line)))
      .map(({ stretch, line, mark }) => ({
        message: `${nameOf(mark)} was written in ${commit.path}, at ${stretch.path}:${line.number}. The line is gone, but it is still in the history.`,
        suggestion: "Revoke it now. Then rewrite these commits, so that no more clones get it.",
        citations: [citeCommit(commit, { diff, commits })],
      })),
  );
}

export const committedCredentials: Script = ({ sources }) => {
  const { commits, file } = sources;
  const problems = [
    ...leaksIn(sources).map(({ stretch, line, mark }) => ({
      message: describe(mark),
      suggestion,
      citations: [citeLine(stretch, line)],
    })),
    ...leftInHistory(sources),
  ];

  const [unread, ...more] = earlierCommits(commits ?? []).filter(
    ({ exposed }) => !exposed?.listedAll,
  );
  if (unread && problems.length === 0) {
    const others = more.length > 0 ? ` and ${more.length} more` : "";
    return {
      outcome: "could_not_determine",
      summary: `No credential was found in the change as a whole, but the lines of ${unread.path}${others} were not all read.`,
      openQuestions: ["Did one of those commits add a credential that a later one removed?"],
    };
  }
  const unlisted = commits || file ? "" : " Its commits were not read one by one.";
  return judged(problems, `No credential of a known form was found.${unlisted}`);
};

export const pastedCredentials: Script = ({ sources: { description } }) => {
  const problems = (description ? [description.title, description.body] : []).flatMap((passage) =>
    passage.credentials
      .filter(({ certain }) => certain)
      .map((mark) => ({
        message: describe(mark),
        suggestion,
        citations: [citePassage("description", passage, mark.line)],
      })),
  );
  return judged(problems, "No credential of a known form was found.");
};
