import type { Script } from "../../scripts/script.ts";
import { doesNotApply, findLines, lineScript, type Place } from "../reading/answers.ts";
import { stretchesOf } from "../reading/lines.ts";
import { isShipped, isTest } from "../reading/paths.ts";

const verificationOff =
  /\brejectUnauthorized\s*:\s*false|\bInsecureSkipVerify\s*[:=]\s*true|danger_accept_invalid_certs\(true\)|verify_mode\s*[=:]>?\s*(?:OpenSSL::SSL::VERIFY_NONE|ssl\.CERT_NONE)|CURLOPT_SSL_VERIFYPEER\s*(?:,|=>)\s*(?:false|0)|_create_unverified_context\b|[hH]ostnameVerifier\((?:\(\w+, \w+\) -> true|(?:new )?Noop)/;
/** Python spells it as much else is spelt, so it counts only in a call that speaks HTTP. */
const verifyFalse = /\bverify\s*=\s*False\b/;
const speaksHttp = /requests|httpx|session|client|\.(?:get|post|put|patch|delete|request)\(/i;
const nodeVerificationOff = /NODE_TLS_REJECT_UNAUTHORIZED["'\]]*\s*[=:]\s*["']?0/;
const chosenByUser =
  /\b(?:if|unless|else|case|when|func|def|fn|function)\b.*(?:insecure|skip|verif|self.?signed|tls|ssl)/i;

function turnsVerificationOff({ line, near }: Place): boolean {
  const upToHere = [0, -1, -2, -3, -4].map((offset) => near(offset)?.code ?? "");
  const inRequest = verifyFalse.test(line.code) && upToHere.some((code) => speaksHttp.test(code));
  const inCode = verificationOff.test(line.code) || (inRequest && !/\bdef |decode/.test(line.code));
  const inEnvironment = nodeVerificationOff.test(line.text) && /NODE_TLS|env\[/.test(line.code);
  const optedInto = upToHere.slice(1).some((code) => chosenByUser.test(code));
  return (inCode || inEnvironment) && !optedInto && !/nosec|nolint|noqa/.test(line.text);
}

export const tlsVerification = lineScript({
  reads: ({ path }) => isShipped(path),
  hint: /unauthorized|verif|invalid_certs/i,
  find: (place) =>
    turnsVerificationOff(place) ? "This turns off the check of TLS certificates." : null,
  suggestion: "Trust the one certificate authority that is needed, and leave the check on.",
  whenMet: "Nothing turns off the check of TLS certificates.",
});

const reordering = /[\u202a-\u202e\u2066-\u2069]/;
const rightToLeft = /[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Syriac}\p{Script=Thaana}]/u;

export const hiddenCharacters = lineScript({
  reads: ({ path, language }) => language !== null && !isTest(path),
  hint: reordering,
  find: ({ line }) =>
    rightToLeft.test(line.text)
      ? null
      : "An invisible character reorders this line, so it may not read as it runs.",
  suggestion: "Remove the character, or write it as an escape.",
  whenMet: "No invisible character reorders a line.",
});

const strangersText =
  /\$\{\{\s*github\.(?:head_ref|event\.(?:(?:issue|pull_request|discussion)\.(?:title|body)|(?:comment|review|review_comment)\.body|pull_request\.head\.(?:ref|label)|head_commit\.message|workflow_run\.head_branch))\s*\}\}/;

/** Whether the nearest key that holds the line is one whose value is run as a program. */
function isInProgram({ line, near }: Place): boolean {
  const program = /^[\s-]*(?:run|script):/;
  const indent = (text: string) => text.search(/[^\s-]|$/);

  let depth = Infinity;
  for (let offset = 0, above = line as typeof line | undefined; above; above = near(--offset)) {
    if (!above.text.trim() || indent(above.text) >= depth) continue;
    if (program.test(above.text)) return true;
    depth = indent(above.text);
  }
  return false;
}

export const workflowInjection = lineScript({
  reads: ({ path }) => /^\.(?:github|gitea|forgejo)\/(?:workflows|actions)\/.*\.ya?ml$/.test(path),
  hint: strangersText,
  find: (place) =>
    isInProgram(place) && !/^\s*#/.test(place.line.text)
      ? "Text that anyone can write is pasted into a script before it runs."
      : null,
  suggestion: "Pass it in through `env`, and quote the variable.",
  whenMet: "No outside text is pasted into a workflow's script.",
});

const builtText = /\$\{|#\{|%s|\{\w*\}|["'`]\s*[+.%]\s*[\w$(]|\.format\(/;
const query =
  /\b(?:select\b.{1,200}\bfrom|insert\s+into|update\b.{1,80}\bset|delete\s+from|where|order\s+by)\s/i;
const sink =
  /\beval\(|new Function\(|(?:inner|outer)HTML\s*\+?=|dangerouslySetInnerHTML|\b(?:mark_safe|html_safe|raw|unsafe\w*)\b[(\s]|(?<![.\w])exec(?:Sync)?\(|child_process|os\.(?:system|popen)\(|shell\s*[=:]\s*[Tt]rue|exec\.Command\(|getRuntime\(\)\.exec|\bsystem\(|pickle\.loads?\(|yaml\.load\(/;

/** Only a model can tell where a value came from, but this spares it the changes with no sink. */
export const injectionLeads: Script = ({ sources }) => {
  const code = stretchesOf(sources).filter(
    ({ path, language, generated }) => language && !generated && isShipped(path),
  );
  const leads = findLines(code, {
    hint: /\S/,
    find({ line }) {
      if (sink.test(line.code)) return "This runs or renders text. Where does the text come from?";
      const buildsQuery = line.code.trim() && query.test(line.text) && builtText.test(line.text);
      return buildsQuery ? "This builds a query from parts. Where do they come from?" : null;
    },
  });
  return leads.length > 0
    ? { leads }
    : doesNotApply(
        "No written line builds a query, runs a command or renders markup in a known way.",
      );
};
