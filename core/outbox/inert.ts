import { shorten } from "../platform/wording.ts";

/** Control characters, and those that reorder text, could make a comment read as something else. */
function visible(text: string): string {
  return text
    .toWellFormed()
    .replaceAll(/\r\n?|[\u2028\u2029]/g, "\n")
    .replaceAll(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, "\ufffd");
}

const zeroWidthSpace = "\u200b";

/** Other bots match `@name` and `/command` in the raw body, where a code fence hides nothing. */
function deaf(text: string): string {
  return text
    .replaceAll(/(?<![\w])@(?=\w)/g, `@${zeroWidthSpace}`)
    .replaceAll(/^([ \t]*)\/(?=[a-z])/gim, `$1${zeroWidthSpace}/`)
    .replaceAll("<!--", `<${zeroWidthSpace}!--`);
}

function oneLine(text: string, maxCharacters: number): string {
  return shorten(visible(text).replaceAll(/\s+/g, " ").trim(), maxCharacters);
}

function fenceFor(text: string, shortest: number): string {
  const runs = text.match(/`+/g) ?? [];
  return "`".repeat(runs.reduce((longest, run) => Math.max(longest, run.length + 1), shortest));
}

/** A name or a path, as a Markdown code span on one line. In a table, use `inertText`. */
export function inertCode(text: string, maxCharacters = 300): string {
  const line = deaf(oneLine(text, maxCharacters)) || " ";
  const fence = fenceFor(line, 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}

/**
 * Lines of any text, as a block that they cannot close. Those that could wake a bot are written as
 * character references, which a fence would not decode, so that a reader still copies them exactly.
 */
export function inertBlock(text: string, maxCharacters = 2000, language = "text"): string {
  const lines = shorten(visible(text), maxCharacters);
  if (deaf(lines) !== lines) {
    const referenced = lines.replaceAll(
      /[\n@/<>&`![\]#:\\]/g,
      (mark) => `&#${mark.charCodeAt(0)};`,
    );
    return `<pre><code>${referenced}</code></pre>`;
  }
  const fence = fenceFor(lines, 3);
  return `${fence}${language}\n${lines}\n${fence}`;
}

/** Lines in a fence, to the letter, for a forge to act on. Null if they cannot be both exact and inert. */
export function exactBlock(lines: string[], info: string): string | null {
  const text = lines.join("\n");
  // GitLab makes a quotation of what lies between such lines, before it reads any Markdown.
  if (deaf(visible(text)) !== text || lines.some((line) => line.trim() === ">>>")) return null;
  const fence = fenceFor(text, 3);
  return [fence + info, ...lines, fence].join("\n");
}

/**
 * Outside text as one line of Markdown that can only be read: it holds no markup, link, mention,
 * reference or command on any forge. It is safe in a list, a heading or a table cell.
 */
export function inertText(text: string, maxCharacters = 1000): string {
  // Forges link mentions, references and addresses after rendering, so an escape does not stop them.
  return deaf(oneLine(text, maxCharacters))
    .replaceAll(/[@#!%&$~^](?=[\w"])|:(?=\/\/|\w+:)|\bGH-(?=\d)|www(?=\.)/gi, `$&${zeroWidthSpace}`)
    .replaceAll(/[\\`*[\]<>|~&$]|(?<![a-z\d])_|_(?![a-z\d])|^[#+=-]/gi, "\\$&")
    .replace(/^(\d+)([.)])/, "$1\\$2");
}

/** As `inertText`, but what the writer put in backticks stays code. Not for a table cell. */
export function inertProse(text: string, maxCharacters = 1000): string {
  const parts = oneLine(text, maxCharacters).split(/(?<!`)`([^`]+)`(?!`)/);
  const written = parts.map((part, index) => {
    if (index % 2 === 1) return inertCode(part, maxCharacters);
    if (part.trim() === "") return part;
    const [before, after] = [part.startsWith(" "), part.endsWith(" ")];
    return `${before ? " " : ""}${inertText(part, maxCharacters)}${after ? " " : ""}`;
  });
  return written.join("");
}

/** A Markdown link to an address that Assay made or a forge gave. Any other is left as its label. */
export function inertLink(label: string, url: string | null): string {
  const address = url === null ? null : URL.parse(url);
  if (!address || !/^https?:$/.test(address.protocol)) return inertText(label);
  const target = address.href.replaceAll(
    /[()|\\]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
  return `[${inertText(label)}](${target})`;
}
