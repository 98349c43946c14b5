import { ledgerLimits } from "../../platform/limits.ts";
import { maskCodeSpans } from "../../platform/markdown.ts";

/** Why a requirement's text has no one reading. */
export class Unreadable extends Error {}

/** Words, and the checks that their notes named. */
export interface Noted {
  text: string;
  checks: string[];
}

const bracketed = /([*_]{0,2})([([（]) ?[*_]{0,2}checks?[*_]{0,2} ?[:：](?:[*_]{1,2}(?= ))?/i;
const closers: Record<string, string> = { "(": ")", "[": "]", "（": "）" };
/** Punctuation sets a note apart, or a name that reads as code: "the health check: …" is prose. */
const setOff = /(?:^|[,;] ?| ?[–—] ?| -{1,2} |(?<=[.!?)]) )(?:\*\*)?check(?:\*\*)?:(?:\*\*)? ?/i;
const codeLike = / check: ?(?=`|[^\s./_:]{1,200}[./_:]\w\S{0,200}$)/i;

function nameOf(written: string, whole: string): string {
  const name = written.trim();
  const masked = maskCodeSpans(name);
  if (!name) throw new Unreadable(`"${whole.slice(0, 60)}" has a check with no name.`);
  if (/^`+x+`+$/.test(masked))
    return name.slice(masked.indexOf("x"), masked.lastIndexOf("x") + 1).trim();
  if (/^`+x+`+[ ,]/.test(masked)) {
    throw new Unreadable(
      `The check "${name.slice(0, 60)}" has words outside its backticks. Name one check, and move the rest out of the note.`,
    );
  }
  return name.replace(/^["“']([^"“”']+)["”']$/, "$1");
}

function closingAt(masked: string, from: number, opener: string): number {
  let depth = 1;
  for (let at = from; at < masked.length; at++) {
    if (masked[at] === opener) depth += 1;
    if (masked[at] === closers[opener] && --depth === 0) return at;
  }
  return -1;
}

function rejoined(before: string, after: string): string {
  const [left, right] = [before.trimEnd(), after.trim()];
  if (right === "" || right === ".") return left;
  return `${left}${/^[.,;:!?)]/.test(right) ? "" : " "}${right}`.trim();
}

function takeBracketed(text: string): Noted | null {
  const masked = maskCodeSpans(text);
  const note = bracketed.exec(masked);
  if (!note) return null;

  const [opening, emphasis = "", opener = ""] = note;
  const end = closingAt(masked, note.index + opening.length, opener);
  const rest = masked.slice(0, note.index) + masked.slice(end + 1);
  const stray = masked.endsWith(")") && rest.split(")").length > rest.split("(").length;
  if (end < 0 || stray) {
    throw new Unreadable(
      `The brackets of the check in "${text.slice(0, 60)}" do not match. Write (check: \`NAME\`).`,
    );
  }
  const wrapped = text.startsWith(emphasis, end + 1);
  const before = text.slice(0, note.index + (wrapped ? 0 : emphasis.length));
  const written = text.slice(note.index + opening.length, end);
  const names = /checks/i.test(opening) ? written.split(",") : [written];
  return {
    text: rejoined(before, text.slice(end + 1 + (wrapped ? emphasis.length : 0))),
    checks: names.map((name) => nameOf(name, text)),
  };
}

/** With no brackets, the name runs to the end, unless backticks end it. */
function takeBare(text: string): Noted | null {
  const masked = maskCodeSpans(text);
  const note = setOff.exec(masked) ?? codeLike.exec(masked);
  const start = note ? note.index + note[0].length : text.length;
  if (!note || start === text.length) return null;

  const quoted = /^`+x+`+/.exec(masked.slice(start))?.[0].length;
  const end = quoted ? start + quoted : text.length;
  return {
    text: rejoined(text.slice(0, note.index), text.slice(end)),
    checks: [nameOf(text.slice(start, end).replace(/\.$/, ""), text)],
  };
}

/** Takes the notes out of one line, wherever they stand. A second is read only to be refused. */
export function takeChecks(line: string): Noted {
  if (line.length > 2 * ledgerLimits.lineCharacters) return { text: line, checks: [] };
  const first = takeBracketed(line);
  if (!first) return takeBare(line) ?? { text: line, checks: [] };

  const second = takeBracketed(first.text);
  return second ? { text: second.text, checks: [...first.checks, ...second.checks] } : first;
}
