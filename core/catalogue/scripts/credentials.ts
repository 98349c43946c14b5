import type { Script } from "../../scripts/script.ts";
import type { CredentialMark } from "../../sources/masking.ts";
import { citePassage, judged } from "../reading/answers.ts";
import { citeLine, type Stretch, scan, stretchesOf } from "../reading/lines.ts";
import { isShipped, isTest } from "../reading/paths.ts";

const suggestion =
  "Revoke it now, since removing it leaves it in the history. Read its successor from a secret store.";

/** Firebase and Maps keys are meant to ship in clients, and are restricted at Google instead. */
const clientSettings = /(?:google-services\.json|GoogleService-Info\.plist|firebase[^/]*)$/i;
const environmentFile = /(?:^|\/)\.env(?:\.(?:local|prod|production|staging))*$/;

/** Other JSON is mostly data, where a `token` is as often a cursor. */
const settingsFile =
  /(?:\.(?:ya?ml|toml|ini|cfg|conf|properties|env|tf|tfvars)|(?:config|settings|secrets|credentials)[^/]*\.json|Dockerfile)$/i;
const templateName = /example|sample|template|openapi|swagger|locales?\/|i18n/i;

const guessedKinds = ["assigned_secret", "url_password"];

function isLeak(mark: CredentialMark, stretch: Stretch, index: number): boolean {
  const { kind, certain, random } = mark;
  const { path, language, generated } = stretch;
  if (kind === "private_key") return !isTest(path) && !/(?:^|\/)_?examples?\//.test(path);
  if (kind === "google_key" && clientSettings.test(path)) return false;
  if (certain || !isShipped(path)) return certain;
  if (environmentFile.test(path)) return true;

  // A guess from a name is made only where a secret would be put to use, and so not in a comment.
  const used = language || (settingsFile.test(path) && !templateName.test(path));
  if (!random || !used || generated || !guessedKinds.includes(kind)) return false;
  return /[^\s_"]/.test(scan(stretch)[index]?.code ?? "");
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
