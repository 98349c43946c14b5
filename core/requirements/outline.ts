import type { ListItem, Nodes, Root, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";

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
export type SectionName = keyof typeof sectionNames;

export interface Block {
  node: RootContent;
  /** The known section that it is in, or that it opens. */
  section: SectionName | null;
  opens: boolean;
}

export interface Outline {
  blocks: Block[];
  /** The Markdown from the start of one node to the end of another. */
  source(first: Nodes, last?: Nodes): string;
}

/** Text is taken from the source, so these add nothing, and a crafted issue can make each take minutes. */
const unread = [
  "attention",
  "blockQuote",
  "labelStartImage",
  "labelStartLink",
  "labelEnd",
  "htmlText",
];
const nestedOnOneLine = /^[ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+){4,}/gm;

/** Headings, lists, paragraphs and code, at their places in the source. */
export function parseBlocks(markdown: string): Root {
  const flat = markdown.replaceAll(nestedOnOneLine, ({ length }) => "x".repeat(length));
  return fromMarkdown(flat, { extensions: [{ disable: { null: unread } }] });
}

export function* descendants(node: Nodes): Generator<Nodes> {
  const pending = [node];
  for (let next = pending.pop(); next; next = pending.pop()) {
    yield next;
    if ("children" in next) pending.push(...next.children.toReversed());
  }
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
function headingDepth(node: RootContent, text: string): number | null {
  if (node.type === "heading") return node.depth;
  if (node.type !== "paragraph") return null;
  const bold = /^(\*\*|__)[^\n*]+\1:?$/.test(text);
  return bold || (text.endsWith(":") && sectionNamed(text)) ? lookAlikeDepth : null;
}

export function outlineOf(markdown: string): Outline {
  const source: Outline["source"] = (first, last = first) =>
    markdown.slice(first.position?.start.offset, last.position?.end.offset);

  let open: { section: SectionName; depth: number } | null = null;
  const blocks = parseBlocks(markdown).children.map((node): Block => {
    const depth = headingDepth(node, source(node));
    const named = depth === null ? null : sectionNamed(source(node));
    const amongCriteria = open?.section === "Acceptance criteria" && (depth ?? 0) > open.depth;
    const section = amongCriteria && named === "Tests" ? null : named;
    if (depth !== null && section) open = { section, depth };
    else if (depth !== null && open && depth <= open.depth) open = null;
    return { node, section: open?.section ?? null, opens: section !== null };
  });
  return { blocks, source };
}

export function oneLine(text: string): string {
  return text.replaceAll(/\s+/g, " ").trim();
}

export const checkbox = /^\[[ xX]\]\s+/;

/** A list item's own text, without its bullet or the lists nested in it. */
export function ownText({ source }: Outline, item: ListItem): string {
  const own = item.children.filter(({ type }) => type !== "list");
  return own.map((child) => source(child)).join("\n");
}

export function itemsIn(node: Nodes): ListItem[] {
  return [...descendants(node)].filter((each) => each.type === "listItem");
}

function entriesIn(outline: Outline, wanted: SectionName): string[] {
  const blocks = outline.blocks.filter(({ section, opens }) => section === wanted && !opens);
  const entries = blocks.flatMap(({ node }) => {
    if (node.type === "list") return itemsIn(node).map((item) => ownText(outline, item));
    if (node.type === "code") return node.value.split("\n");
    return node.type === "heading" ? [] : outline.source(node).split("\n");
  });
  return entries.map((entry) => oneLine(entry).replace(checkbox, ""));
}

const codeSpan = /`([^`]+)`/g;

function beforeRemark(entry: string): string[] {
  const [listed = ""] = entry.split(/ [-–—(]|: /, 1);
  return listed.split(/[,;]/).map((name) => name.trim());
}

/** The names that a section lists: code spans if an entry has any, else its words before a remark. */
export function namesIn(outline: Outline, wanted: SectionName): string[] {
  return entriesIn(outline, wanted).flatMap((entry) => {
    const quoted = [...entry.matchAll(codeSpan)].map((match) => match[1] ?? "");
    const names = quoted.length > 0 ? quoted : beforeRemark(entry);
    return names.filter((name) => !/^(|-+|none\.?|n\/a|_no response_)$/i.test(name));
  });
}

/** Whether a section holds sentences, where a list of names was looked for. */
export function isProse(outline: Outline, wanted: SectionName): boolean {
  const names = entriesIn(outline, wanted).flatMap((entry) =>
    beforeRemark(entry.replaceAll(codeSpan, "")),
  );
  return names.some((name) => name.split(/ +/).length > 2);
}
