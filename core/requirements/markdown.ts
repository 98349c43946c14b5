import type { ListItem } from "mdast";
import { parse } from "yaml";
import { parseInput } from "../api/parse.ts";
import { isRefusal, type Refusal, refuse } from "../api/refusal.ts";
import { ledgerLimits } from "../limits/ledger.ts";
import { type Ask, ask } from "./ask.ts";
import {
  type Block,
  checkbox,
  descendants,
  isProse,
  itemsIn,
  namesIn,
  type Outline,
  oneLine,
  outlineOf,
  ownText,
  parseBlocks,
} from "./outline.ts";
import type { Criterion } from "./words.ts";

const frontMatter = /^\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;
/** Punctuation sets a note apart, or a name that reads as code: "the health check: …" is prose. */
const noteStart = /^|[,;] ?| ?[–—] ?| -{1,2} |(?<=[.!?)]) | (?=check: ?(?:`|\S+[./_:]\w\S*$))/;
const checkNote = new RegExp(
  String.raw`(?:\(check:\s*(.+)\)|(?:${noteStart.source})check:\s*(.+?))\.?$`,
  "i",
);
const fieldAliases: Record<string, string> = { scope: "scopeKeys", dependson: "dependencies" };
const listFields = ["tags", "scopeKeys", "dependencies"];
const textFields = ["key", "title", "kind", "owner"];

function unreadable(detail: string): Refusal {
  return refuse("invalid", "unreadable_requirement", detail);
}

/** Field names in any case, with or without separators; a list may be written as one line. */
function readFields(yaml: string): { fields: Record<string, unknown> } | Refusal {
  let given: unknown;
  try {
    given = parse(yaml, { logLevel: "error" }) ?? {};
  } catch (error) {
    return unreadable(`The front matter is not YAML: ${(error as Error).message.split("\n")[0]}`);
  }
  if (typeof given !== "object" || given === null || Array.isArray(given)) {
    return unreadable("The front matter must be `name: value` lines.");
  }

  const entries = Object.entries(given).filter(([, value]) => value !== null);
  const fields = entries.map(([written, value]) => {
    const plain = written.toLowerCase().replaceAll(/[-_ ]/g, "");
    const known = Object.keys(ask.shape).find((name) => name.toLowerCase() === plain);
    const name = known ?? fieldAliases[plain] ?? written;
    if (listFields.includes(name)) {
      return [name, Array.isArray(value) ? value.map(String) : String(value).split(",")];
    }
    return [name, textFields.includes(name) && typeof value === "number" ? String(value) : value];
  });
  return { fields: Object.fromEntries(fields) };
}

function withoutComments(text: string): string {
  return text.replaceAll(/<!--.*?(?:-->|$)/gs, (comment) =>
    comment.endsWith("-->") ? "" : comment,
  );
}

/** One bullet character, and no comments: what a reader of the page cannot see is not approved. */
function normalised(markdown: string): string {
  let result = "";
  let copied = 0;
  for (const node of descendants(parseBlocks(markdown))) {
    const [start = 0, end = 0] = [node.position?.start.offset, node.position?.end.offset];
    const bullet = node.type === "listItem" && /[*+]/.test(markdown.charAt(start));
    if (!bullet && node.type !== "html" && node.type !== "text") continue;

    const kept = bullet ? "-" : withoutComments(markdown.slice(start, end));
    result += markdown.slice(copied, start) + kept;
    copied = bullet ? start + 1 : end;
  }
  return result + markdown.slice(copied);
}

function criterionOf(lines: string[]): Criterion {
  let check: string | null = null;
  const parts = lines.map((each) => {
    const text = oneLine(each).replace(checkbox, "");
    const note = text.length > 2 * ledgerLimits.lineCharacters ? null : checkNote.exec(text);
    if (note) check = (note[1] ?? note[2] ?? "").replace(/^`(.*)`$/, "$1");
    return note ? text.slice(0, note.index).trim() : text;
  });
  return { text: parts.filter(Boolean).join("; "), check };
}

function criterionOfItem(outline: Outline, item: ListItem): Criterion {
  return criterionOf(itemsIn(item).map((each) => ownText(outline, each)));
}

/** Each entry of the section's lists is a criterion. With no list, each paragraph is. */
function readCriteria(outline: Outline): { criteria: Criterion[]; from: Block[] } {
  const all = outline.blocks.filter(({ section }) => section === "Acceptance criteria");
  const listed = all.some(({ node }) => node.type === "list");
  const from = all.filter(
    ({ node, opens }) => !opens && node.type === (listed ? "list" : "paragraph"),
  );
  const criteria = from.flatMap(({ node }) =>
    node.type === "list"
      ? node.children.map((item) => criterionOfItem(outline, item))
      : [criterionOf([outline.source(node)])],
  );
  return { criteria, from: [...from, ...all.filter(({ opens }) => opens)] };
}

/** The objective is its own section, or else the paragraphs that come first. */
function objectiveBlocks(blocks: Block[]): Block[] {
  const section = blocks.filter((block) => block.section === "Objective");
  const end = blocks.findIndex(({ node, opens }) => opens || node.type !== "paragraph");
  return section.length > 0 ? section : blocks.slice(0, end < 0 ? undefined : end);
}

function readSections(markdown: string, titled: boolean): Record<string, unknown> {
  const outline = outlineOf(normalised(markdown));
  const textOf = (blocks: Block[]): string =>
    blocks
      .map(({ node, section, opens }) => (opens ? `## ${section}` : outline.source(node)))
      .join("\n\n");

  const [first] = outline.blocks;
  const heading = !titled && first?.node.type === "heading" && !first.opens ? first.node : null;
  const [from, to] = [heading?.children[0], heading?.children.at(-1)];
  const blocks = outline.blocks.filter(({ node }) => node !== heading);
  const objective = objectiveBlocks(blocks);
  const { criteria, from: criteriaBlocks } = readCriteria(outline);
  const read = new Set([...objective, ...criteriaBlocks]);
  const lists = (["Scope", "Dependencies"] as const).filter((name) => !isProse(outline, name));
  const [scopeKeys = [], dependencies = []] = (["Scope", "Dependencies"] as const).map((name) =>
    lists.includes(name) ? namesIn(outline, name) : [],
  );
  const rest = blocks.filter(
    (block) => !read.has(block) && !lists.some((name) => name === block.section),
  );

  const found = {
    title: from ? oneLine(outline.source(from, to)) : "",
    objective: textOf(objective.filter(({ opens }) => !opens)),
    criteria,
    scopeKeys,
    dependencies,
    body: textOf(rest),
  };
  return Object.fromEntries(Object.entries(found).filter(([, value]) => value.length > 0));
}

/** Reads a requirement from Markdown. `known` is what its source says, such as an issue's title. */
export function readMarkdown(text: string, known: Partial<Ask>): Ask | Refusal {
  if (text.includes("\0")) return unreadable("It is not UTF-8 text. Save it as UTF-8.");
  const lines = text
    .replace(/^\uFEFF/, "")
    .replaceAll("\u00A0", " ")
    .split(/\r\n?|\n/);
  if (lines.length > ledgerLimits.markdownLines) {
    return unreadable(
      `It has ${lines.length} lines, and the limit is ${ledgerLimits.markdownLines}.`,
    );
  }
  const clean = lines.map((each) => each.trimEnd()).join("\n");
  const matter = frontMatter.exec(clean);
  const front = readFields(matter?.[1] ?? "");
  if (isRefusal(front)) return front;

  const given: Record<string, unknown> = { ...known, ...front.fields };
  const sections = readSections(clean.slice(matter?.[0].length), known.title !== undefined);
  const twice = Object.keys(front.fields).find((name) => name !== "title" && name in sections);
  if (twice) return unreadable(`${twice} is in both the front matter and the text. Keep one.`);

  const title = given.title ?? sections.title;
  if (!title) return unreadable("It has no title. Start it with a heading, such as `# Title`.");
  const parsed = parseInput(ask, { objective: title, ...given, ...sections, title });
  return isRefusal(parsed) ? parsed : parsed.value;
}
