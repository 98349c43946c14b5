import type { Token } from "markdown-it";
import MarkdownIt from "markdown-it";

const nodeTypes = {
  paragraph: "paragraph",
  heading: "heading",
  blockquote: "quote",
  bullet_list: "list",
  ordered_list: "list",
  list_item: "item",
  fence: "code",
  code_block: "code",
  html_block: "html",
  hr: "rule",
  reference_definition: "definition",
  table: "table",
  tr: "row",
  th: "cell",
  td: "cell",
  text: "text",
  softbreak: "text",
  hardbreak: "break",
  code_inline: "inlineCode",
  html_inline: "html",
  em: "emphasis",
  strong: "strong",
  link: "link",
  image: "image",
} as const;

export interface MarkdownNode {
  type: (typeof nodeTypes)[keyof typeof nodeTypes];
  /** A leaf's content. For a paragraph, a heading or a cell, its Markdown without the block's marks. */
  text: string;
  /** The characters that made it, such as a bullet or a fence. */
  mark: string;
  /** A heading's rank, or a numbered list's first number. */
  number: number | null;
  url: string | null;
  /** A block's lines, from 0, with the end left out. */
  lines: [number, number];
  children: MarkdownNode[];
}

/** A list counts twice, once for itself and once for its item. */
const deepestLevel = 16;
/** Each cell costs three tokens, and can be written with one character, or none. */
const tableCells = 10_000;

function newParser(): InstanceType<typeof MarkdownIt> {
  const parser = new MarkdownIt("commonmark", { maxNesting: deepestLevel + 4 });
  const paragraph = parser.block.ruler.getRules("").at(-1);
  // At its own cap the parser drops the rest of the document. Ours reads a deep block as text.
  parser.block.ruler.before(
    "blockquote",
    "too_deep",
    (state, ...rest) => state.level >= deepestLevel && (paragraph?.(state, ...rest) ?? false),
  );
  return parser.disable("strip_references");
}

const wholeParser = newParser();
const blockParser = newParser().disable("inline");

function nodeOf(token: Token, type: MarkdownNode["type"]): MarkdownNode {
  const start = token.tag === "ol" ? Number(token.attrGet("start") ?? 1) : null;
  const url = token.attrGet("href") ?? token.attrGet("src");
  const content = token.block ? token.content.replace(/\n$/, "") : token.content;
  return {
    type,
    text: token.type === "softbreak" ? "\n" : content,
    mark: token.markup,
    number: type === "heading" ? Number(token.tag.slice(1)) : start,
    url: url === null ? null : String(url),
    lines: token.map ?? [0, 0],
    children: [],
  };
}

function treeOf(tokens: Token[]): MarkdownNode[] {
  const roots: MarkdownNode[] = [];
  const open: MarkdownNode[] = [];
  // Emphasis nests without the parser's count, so the tree has a cap of its own.
  let flattened = 0;

  for (const token of tokens) {
    const parent = open.at(-1);
    if (token.type === "inline" && parent) {
      parent.text = token.content;
      parent.children = treeOf(token.children ?? []);
    }
    const type = nodeTypes[token.type.replace(/_(open|close)$/, "") as keyof typeof nodeTypes];
    if (!type || (token.type === "text" && token.content === "")) continue;

    if (
      token.nesting !== 0 &&
      (flattened > 0 || (token.nesting > 0 && open.length > 2 * deepestLevel))
    ) {
      flattened += token.nesting;
    } else if (token.nesting < 0) {
      open.pop();
    } else {
      const node = nodeOf(token, type);
      (parent?.children ?? roots).push(node);
      if (token.nesting > 0) open.push(node);
    }
  }
  return roots;
}

function parseWith(parser: typeof wholeParser, markdown: string): MarkdownNode[] {
  const crowded = markdown.split("|", tableCells + 1).length > tableCells;
  parser[crowded ? "disable" : "enable"]("table");
  return treeOf(parser.parse(markdown, { tableCellBudget: tableCells }));
}

/** CommonMark with tables, in time linear in its length, as a tree that is safe to recurse on. */
export function parseMarkdown(markdown: string): MarkdownNode[] {
  return parseWith(wholeParser, markdown);
}

/** As `parseMarkdown`, but what is inside a paragraph, a heading or a cell stays its `text`. */
export function parseBlocks(markdown: string): MarkdownNode[] {
  return parseWith(blockParser, markdown);
}

/** The nodes and all below them, in the order of the text. */
export function* descendants(nodes: MarkdownNode[]): Generator<MarkdownNode> {
  for (const node of nodes) {
    yield node;
    yield* descendants(node.children);
  }
}

/** The lines that a node's `lines` count. */
export function linesOf(markdown: string): string[] {
  return markdown.split(/\r\n?|\n/);
}

/** The text at its own length, with the inside of each code span blanked, to search around them. */
export function maskCodeSpans(text: string): string {
  const runs = [...text.matchAll(/`+/g)].map(({ 0: run, index }) => ({ size: run.length, index }));
  const later = Map.groupBy(runs.toReversed(), ({ size }) => size);
  let masked = "";
  for (const { size, index } of runs) {
    const ahead = later.get(size) ?? [];
    ahead.pop();
    const close = ahead.at(-1);
    if (!close || index < masked.length) continue;
    masked += text.slice(masked.length, index + size);
    masked += "x".repeat(close.index - index - size) + "`".repeat(size);
  }
  return masked + text.slice(masked.length);
}
