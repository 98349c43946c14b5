import type { Language } from "./paths.ts";

export interface CodeLine {
  /** The line with its comments blanked, and the inside of its strings turned to underscores. */
  code: string;
  commented: boolean;
}

/** A longer line is data, and scanning it could take quadratic time. */
export const scannedCharacters = 500;
const commentMark = "\0";

const quoted = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/.source;
const tripleQuoted = /"""[\s\S]*?(?:"""|$)|'''[\s\S]*?(?:'''|$)/.source;
const slashComment = /(?<comment>\/\/.*|\/\*[\s\S]*?(?:\*\/|$))/.source;
const hashComment = /(?<comment>(?<!\S)#.*)/.source;
const template = /`(?:\\[\s\S]|[^`\\])*(?:`|\\?$)/.source;
const expression = /(?<=(?:[(,=:[!&|?]|return)\s{0,8})\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+\//
  .source;
const heredoc = /<<[~-]?['"]?(?<end>[A-Z_]{2,})\b[\s\S]*?(?:\n[ \t]*\k<end>\b|$)/.source;
const rustString = /\br(?<hashes>#*)"[\s\S]*?(?:"\k<hashes>|$)|'\\?.'|"(?:\\.|[^"\\\n])*"/.source;

const anyOf = (...patterns: string[]) => new RegExp(patterns.join("|"), "g");

const tokens: Record<Language, RegExp> = {
  javascript: anyOf(slashComment, template, quoted, expression),
  python: anyOf(hashComment, tripleQuoted, quoted),
  ruby: anyOf(hashComment, heredoc, quoted),
  go: anyOf(slashComment, "`[^`]*(?:`|$)", quoted),
  rust: anyOf(slashComment, rustString),
  jvm: anyOf(slashComment, tripleQuoted, quoted),
  c_like: anyOf(slashComment, quoted),
  shell: anyOf(hashComment, heredoc, quoted),
};

/**
 * A hunk can begin inside a comment or a long string. Its first delimiter then stands where only
 * a closing one would, and this returns the opening that the hunk lacks.
 */
function missingOpening(text: string, language: Language): string {
  const first = (language === "python" ? /"""|'''/ : /\/\*|\*\/|`/).exec(text);
  if (!first || language === "ruby" || language === "shell") return "";

  const before = text.slice(0, first.index);
  const after = text.slice(first.index + first[0].length);
  const endsLine = /^[ ,;)\]]*(?:\n|$)/.test(after);
  if (first[0] === "/*" || !endsLine) return "";
  if (first[0] === "*/") return "/*";

  const opens = first[0] === "`" ? /[=(,:\w] ?$|(?:\/\/|\*).*$/ : /(?:[=(,:]\s*|[ (][rbf]{1,2})$/;
  return opens.test(before.slice(-scannedCharacters)) ? "" : first[0];
}

/** Tells code from comments and strings in consecutive lines, well enough to avoid false alarms. */
export function readCode(lines: string[], language: Language, fromTop: boolean): CodeLine[] {
  const text = lines.map((line) => (line.length > scannedCharacters ? "" : line)).join("\n");
  const opening = fromTop ? "" : missingOpening(text, language);

  const blanked = (opening + text).replace(tokens[language], (token, ...rest) => {
    if (rest.at(-1).comment) return token.replaceAll(/./g, commentMark);
    return `"${token.slice(1).replaceAll(/./g, "_").replace(/_$/, '"')}`;
  });
  return blanked
    .slice(opening.length)
    .split("\n")
    .map((line) => ({
      code: line.replaceAll(commentMark, " "),
      commented: line.includes(commentMark),
    }));
}
