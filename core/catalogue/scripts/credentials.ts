import type { Script } from "../../scripts/script.ts";
import type { CredentialMark } from "../../sources/masking.ts";
import { citePassage, judged } from "../reading/answers.ts";
import { citeLine, type Stretch, scan, stretchesOf } from "../reading/lines.ts";
import { isShipped, isTest } from "../reading/paths.ts";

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

function describe({ kind }: CredentialMark): string {
  return `A credential (${kind.replaceAll("_", " ")}) is written here.`;
}

export const committedCredentials: Script = ({ sources }) => {
  const problems = stretchesOf(sources).flatMap((stretch) =>
    // Masked lines look alike, so a replaced credential would pass for a moved one.
    stretch.lines.flatMap((line, index) =>
      line.added && line.credential && isLeak(line.credential, stretch, index)
        ? { message: describe(line.credential), suggestion, citations: [citeLine(stretch, line)] }
        : [],
    ),
  );
  return judged(problems, "No credential of a known form was found.");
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
