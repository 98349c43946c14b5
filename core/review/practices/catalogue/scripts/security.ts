import type { Script } from "../../../examine/scripts/script.ts";
import { doesNotApply, findLines, lineScript } from "../reading/answers.ts";
import { stretchesOf } from "../reading/lines.ts";
import { isCode, isShipped, isTest } from "../reading/paths.ts";

const reordering = /[\u202a-\u202e\u2066-\u2069]/;
const rightToLeft = /[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Syriac}\p{Script=Thaana}]/u;

export const hiddenCharacters = lineScript({
  reads: ({ path }) => isCode(path) && !isTest(path),
  knows: () => true,
  hint: reordering,
  find: ({ line }) =>
    rightToLeft.test(line.text)
      ? null
      : "An invisible character reorders this line, so it may not read as it runs.",
  suggestion: "Remove the character, or write it as an escape.",
  whenMet: "No invisible character reorders a line.",
});

const builtText = /\$\{|#\{|%s|\{\w*\}|["'`]\s*[+.%]\s*[\w$(]|\.format\(/;
const query =
  /\b(?:select\b.{1,200}\bfrom|insert\s+into|update\b.{1,80}\bset|delete\s+from|where|order\s+by)\s/i;
const sink =
  /\beval\(|new Function\(|(?:inner|outer)HTML\s*\+?=|dangerouslySetInnerHTML|\b(?:mark_safe|html_safe|raw|unsafe\w*)\b[(\s]|(?<![.\w])exec(?:Sync)?\(|child_process|os\.(?:system|popen)\(|shell\s*[=:]\s*[Tt]rue|exec\.Command\(|getRuntime\(\)\.exec|\bsystem\(|pickle\.loads?\(|yaml\.load\(/;

/** Only a model can tell where a value came from, but this spares it the changes with no sink. */
export const injectionLeads: Script = ({ sources }) => {
  const code = stretchesOf(sources).filter(
    ({ path, generated }) => isCode(path) && !generated && isShipped(path),
  );
  const leads = findLines(code, {
    hint: /\S/,
    find({ line }) {
      if (sink.test(line.code)) return "This runs or renders text. Where does the text come from?";
      const buildsQuery = line.code.trim() && query.test(line.text) && builtText.test(line.text);
      return buildsQuery ? "This builds a query from parts. Where do they come from?" : null;
    },
  });
  if (leads.length > 0) return { leads };

  const summary =
    "No written line builds a query, runs a command or renders markup in a known way.";
  const unread = code.filter(({ language }) => !language).map(({ path }) => ({ path }));
  return { ...doesNotApply(summary), unread };
};
