import type { ListItem, Nodes, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";

/** The sections that Assay reads, by their usual heading, with the other names that they go by. */
const sectionNames = {
  Objective: /^(objectives?|goals?)$/,
  "Acceptance criteria": /^(acceptance|(acceptance )?criteri(a|on)|done when|definition of done)$/,
  Scope: /^scope( keys?)?$/,
  Dependencies: /^(dependencies|depends on)$/,
  Tasks: /^(tasks|steps)$/,
  "Files Created": /^files( created)?$/,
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

/** A bold line, or one that ends in a colon, is a heading to people. It ranks below real ones. */
function headingDepth(node: RootContent, text: string): number | null {
  if (node.type === "heading") return node.depth;
  const looksLikeOne = node.type === "paragraph" && /^(\*\*|__)|:$/.test(text);
  return looksLikeOne && sectionNamed(text) ? 7 : null;
}

export function outlineOf(markdown: string): Outline {
  const source: Outline["source"] = (first, last = first) =>
    markdown.slice(first.position?.start.offset, last.position?.end.offset);

  let open: { section: SectionName; depth: number } | null = null;
  const blocks = fromMarkdown(markdown).children.map((node): Block => {
    const depth = headingDepth(node, source(node));
    const section = depth === null ? null : sectionNamed(source(node));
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

/** The names that a section lists: code spans if an entry has any, else its words before a remark. */
export function namesIn(outline: Outline, wanted: SectionName): string[] {
  const blocks = outline.blocks.filter(({ section, opens }) => section === wanted && !opens);
  const entries = blocks.flatMap(({ node }) => {
    if (node.type === "list") return itemsIn(node).map((item) => ownText(outline, item));
    if (node.type === "code") return node.value.split("\n");
    return node.type === "paragraph" ? outline.source(node).split("\n") : [];
  });
  return entries.flatMap((entry) => {
    const quoted = [...entry.matchAll(/`([^`]+)`/g)].map((match) => match[1] ?? "");
    const [listed = ""] = oneLine(entry)
      .replace(checkbox, "")
      .split(/ [-–—(]|: /);
    const names = quoted.length > 0 ? quoted : listed.split(/[,;]/).map((name) => name.trim());
    return names.filter((name) => !/^(|-|none\.?|n\/a|_no response_)$/i.test(name));
  });
}
