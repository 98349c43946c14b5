import {
  descendants,
  linesOf,
  type MarkdownNode,
  maskCodeSpans,
  parseBlocks,
} from "../../platform/markdown.ts";

/** The sections that Assay reads, by their usual heading, with the other names that they go by. */
const sectionNames = {
  Objective: /^(objectives?|goals?)$/,
  "Acceptance criteria": /^(acceptance|(acceptance )?criteri(a|on)|done when|definition of done)$/,
  Scope: /^scope( keys?)?$/,
  Dependencies: /^(dependencies|depends on)$/,
  Tasks: /^tasks$/,
  "Files Created": /^files created$/,
  Tests: /^tests$/,
};
type SectionName = keyof typeof sectionNames;

export interface Block {
  node: MarkdownNode;
  /** Its Markdown, as written. */
  source: string;
  /** The known section that it is in, or that it opens. */
  section: SectionName | null;
  opens: boolean;
  isHeading: boolean;
}

function sectionNamed(text: string): SectionName | null {
  const words =
    text
      .toLowerCase()
      .match(/\p{L}+/gu)
      ?.join(" ") ?? "";
  const names = Object.keys(sectionNames) as SectionName[];
  return names.find((name) => sectionNames[name].test(words)) ?? null;
}

const lookAlikeDepth = 7;

/** A bold line is a heading to people, and so is a known name with a colon. Both rank below real ones. */
function headingDepth({ type, text, number }: MarkdownNode): number | null {
  if (type === "heading") return number;
  if (type !== "paragraph") return null;
  const bold = /^(\*\*|__)[^\n*]+\1:?$/.test(text);
  return bold || (text.endsWith(":") && sectionNamed(text)) ? lookAlikeDepth : null;
}

export function outlineOf(markdown: string): Block[] {
  const lines = linesOf(markdown);
  let open: { section: SectionName; depth: number } | null = null;
  return parseBlocks(markdown).map((node): Block => {
    const depth = headingDepth(node);
    const named = depth === null ? null : sectionNamed(node.text);
    const amongCriteria = open?.section === "Acceptance criteria" && (depth ?? 0) > open.depth;
    const section = amongCriteria && named === "Tests" ? null : named;
    if (depth !== null && section) open = { section, depth };
    else if (depth !== null && open && depth <= open.depth) open = null;

    const source = lines
      .slice(...node.lines)
      .join("\n")
      .trimEnd();
    return {
      node,
      source: node.type === "paragraph" ? source.trimStart() : source,
      section: open?.section ?? null,
      opens: section !== null,
      isHeading: depth !== null,
    };
  });
}

function withoutComments(text: string, searched: string): string {
  let kept = "";
  let copied = 0;
  for (const { 0: comment, index } of searched.matchAll(/<!--.*?(?:-->|$)/gs)) {
    if (!comment.endsWith("-->")) break;
    kept += text.slice(copied, index);
    copied = index + comment.length;
  }
  return kept + text.slice(copied);
}

const blockMarks = /^(?:[ \t>]|[-*+](?=[ \t]|$)|\d{1,9}[.)]){0,200}/;
const typedHeading = /^(?:(#{1,6})([^#\s].{0,40})|(\*\*[^*]{1,40}\*\*:?|[\p{L} ]{1,40}:)(.*))$/u;

/** Markdown runs a section's name into the text around it, where people see a heading. */
function setApart(line: string): string {
  const [, hashes, title = "", lead = "", rest = ""] = typedHeading.exec(line) ?? [];
  if (hashes) return sectionNamed(title) ? `${hashes} ${title}` : line;

  const section = sectionNamed(lead);
  const leadsCriteria = section === "Acceptance criteria" && lead.includes(":");
  return section && (leadsCriteria || !rest) ? `\n${lead}\n\n${rest.trim()}` : line;
}

/** One bullet character, and no comments: what a reader of the page cannot see is not approved. */
export function normalised(markdown: string): string {
  const lines: (string | null)[] = linesOf(markdown);
  for (const { type, lines: span } of descendants(parseBlocks(markdown))) {
    const [from, to] = span;
    if (type === "item") {
      lines[from] =
        lines[from]?.replace(blockMarks, (marks) => marks.replaceAll(/[*+]/g, "-")) ?? null;
    }
    if (!["paragraph", "heading", "html", "row"].includes(type)) continue;

    const written = lines.slice(from, to).join("\n");
    const seen = withoutComments(written, type === "html" ? written : maskCodeSpans(written));
    lines.fill(null, from, to);
    lines[from] = type === "paragraph" ? seen.split("\n").map(setApart).join("\n") : seen;
  }
  return lines.filter((line) => line !== null).join("\n");
}

export function oneLine(text: string): string {
  return text.replaceAll(/\s+/g, " ").trim();
}

export const checkbox = /^\[[ xX]\]\s+/;

/** A list item's own text, without its bullet or the lists nested in it. */
export function ownText({ children }: MarkdownNode): string {
  const own = descendants(children.filter(({ type }) => type !== "list"));
  return [...own].flatMap(({ text }) => text || []).join("\n");
}

export function itemsIn(node: MarkdownNode): MarkdownNode[] {
  return [...descendants([node])].filter(({ type }) => type === "item");
}

function entriesIn(outline: Block[], wanted: SectionName): string[] {
  const blocks = outline.filter(({ section, opens }) => section === wanted && !opens);
  const entries = blocks.flatMap(({ node, source }) => {
    if (node.type === "list") return itemsIn(node).map(ownText);
    if (node.type === "code") return node.text.split("\n");
    return node.type === "heading" ? [] : source.split("\n");
  });
  return entries.map((entry) => oneLine(entry).replace(checkbox, ""));
}

const codeSpan = /`([^`]+)`/g;

function beforeRemark(entry: string): string[] {
  const [listed = ""] = entry.split(/ [-–—(]|: /, 1);
  return listed.split(/[,;]/).map((name) => name.trim());
}

/** The names that a section lists: code spans if an entry has any, else its words before a remark. */
export function namesIn(outline: Block[], wanted: SectionName): string[] {
  return entriesIn(outline, wanted).flatMap((entry) => {
    const quoted = [...entry.matchAll(codeSpan)].map((match) => match[1] ?? "");
    const names = quoted.length > 0 ? quoted : beforeRemark(entry);
    return names.filter((name) => !/^(|-+|none\.?|n\/a|_no response_)$/i.test(name));
  });
}

/** Whether a section holds sentences, where a list of names was looked for. */
export function isProse(outline: Block[], wanted: SectionName): boolean {
  const names = entriesIn(outline, wanted).flatMap((entry) =>
    beforeRemark(entry.replaceAll(codeSpan, "")),
  );
  return names.some((name) => name.split(/ +/).length > 2);
}
