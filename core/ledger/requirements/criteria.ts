import { descendants, type MarkdownNode, parseBlocks } from "../../platform/markdown.ts";
import { type Noted, takeChecks, Unreadable } from "./check-notes.ts";
import { type Block, checkbox, oneLine } from "./outline.ts";
import type { Criterion } from "./words.ts";

/** Bullets as word processors and people type them, which Markdown takes for text. */
const typedBullet =
  /^(?:[•◦▪▫‣●○·☐☑☒✓✔✅❌\uf0b7]\ufe0f? ?|[–—] |-(?=\p{L})|\[[ xX]?\] |\(?(?:[a-z]|[ivx]{2,4}|\d{1,3})\) |[a-z]\. |\d{1,3}\.(?: |(?=\p{L})))/u;
const numberedLabel = /^\**[A-Z]{1,4}[- ]?\d{1,3}\**[:.]/;
const keyword = /^[*_]*(scenario|given|when|then|and|but)\b/i;
/** An editor that wraps lines breaks none this short. */
const unwrappedCharacters = 50;

const checkColumn = /^(checks?|(check|test) names?|tests?|(checked|verified) by)$/;
const bookkeepingColumn = /^(|id|no|nr|num|number|ref|done|status)$/;
/** Subheadings that may stand among the criteria, and hold none. */
const aside =
  /^[*_]*(notes?|remarks?|background|context|out of scope|non-goals|not included)[*_:]*$/i;
const nothing = /^(|[-–—]+|none\.?|n\/a|_no response_)$/i;

function joined(parts: Noted[], separator: string): Noted {
  const text = parts.map((part) => part.text).filter(Boolean);
  return { text: text.join(separator), checks: parts.flatMap(({ checks }) => checks) };
}

function noted(text: string): Noted {
  const lines = text.split("\n").map((line, index, all) => {
    const mayBeWrapped = (all[index - 1]?.length ?? Infinity) > unwrappedCharacters;
    const ownNote = mayBeWrapped ? /^\s*\**Check\**:/ : /^\s*\**check\**:/i;
    return index > 0 && ownNote.test(line) ? `— ${line}` : line;
  });
  return takeChecks(oneLine(lines.join(" ")).replace(checkbox, ""));
}

/** Given, When and Then are the steps of one criterion. */
function withScenariosJoined(entries: Noted[]): Noted[] {
  const groups: Noted[][] = [];
  let awaited: string[] = [];
  for (const entry of entries) {
    const word = keyword.exec(entry.text)?.[1]?.toLowerCase() ?? "";
    if (awaited.includes(word)) groups.at(-1)?.push(entry);
    else groups.push([entry]);

    if (word === "and" || word === "but") continue;
    const steps = ["scenario", "given", "when", "then"];
    const reached = /\bthen\b/i.test(entry.text) && word !== "scenario" ? "then" : word;
    awaited = word ? [...steps.slice(steps.indexOf(reached) + 1), "and", "but"] : [];
  }
  return groups.map((group) => joined(group, "; "));
}

function startsEntry(line: string, above: string): boolean {
  if (typedBullet.test(line) || numberedLabel.test(line)) return true;
  if (/^\p{Lu}/u.test(line) && keyword.test(line)) return true;
  const plainlyShort = above.length <= unwrappedCharacters / 2;
  if (plainlyShort && /^\p{Ll}/u.test(above) && !/^\W*check:/i.test(line)) return true;
  if (/^(\p{Ll}|\()/u.test(line) && !/check: [^()]{0,200}\)$/i.test(above.slice(-200)))
    return false;
  if (/^\W*check:/i.test(line) || above.endsWith(",")) return false;
  if (above.length <= unwrappedCharacters || /[.!?;:)]$/.test(above)) return true;
  throw new Unreadable(
    `"${line.slice(0, 60)}" may be a new criterion, or go on from the line above. Start each criterion with "- ".`,
  );
}

/** Lines with no Markdown bullets: one criterion to a line, unless the line was only wrapped. */
function fromLines(text: string): Noted[] {
  const lines = text
    .split(/\n|<br ?\/?>/i)
    .map(oneLine)
    .filter(Boolean);
  if (lines.some((line) => line.startsWith("|"))) {
    throw new Unreadable("Its table of criteria needs a header, and under it a row such as |-|-|.");
  }
  const bulleted = lines.some((line) => typedBullet.test(line));
  const entries: string[][] = [];
  for (const [index, line] of lines.entries()) {
    const above = lines[index - 1];
    const starts = !above || (bulleted ? typedBullet.test(line) : startsEntry(line, above));
    if (starts) entries.push([]);
    entries.at(-1)?.push(starts ? line.replace(typedBullet, "") : line);
  }
  return withScenariosJoined(entries.map((entry) => noted(entry.join("\n"))));
}

function ownWords(node: MarkdownNode): Noted[] {
  if (node.type === "code") return [{ text: `\n\`\`\`\n${node.text}\n\`\`\`\n`, checks: [] }];
  if (node.type === "table") return fromTable(node);
  return node.type === "quote" ? node.children.flatMap(ownWords) : [noted(node.text)];
}

/** Nested entries are one criterion with their parent, unless they name checks of their own. */
function fromItem({ children }: MarkdownNode): Noted[] {
  const own = joined(children.filter(({ type }) => type !== "list").flatMap(ownWords), " ");
  const below = children.filter(({ type }) => type === "list").flatMap(fromList);
  const whole = joined([own, ...below], "; ");
  if (whole.checks.length < 2 || below.some(({ text }) => !text)) return [whole];
  if (own.checks.length > 0) return [own, ...below];
  return below.map((entry) => under(own.text, entry));
}

function under(title: string, entry: Noted): Noted {
  return joined([{ text: title.replace(/:$/, ""), checks: [] }, entry], ": ");
}

function fromList({ children }: MarkdownNode): Noted[] {
  return withScenariosJoined(children.flatMap(fromItem));
}

function fromTable({ children: [header, ...rows] }: MarkdownNode): Noted[] {
  const titles = header?.children.map(({ text }) => text.replaceAll(/[*_`:]/g, "")) ?? [];
  const names = titles.map((title) => title.toLowerCase().replaceAll(/[#.]/g, "").trim());
  const unnamed = names.every((name) => name === "");
  const said = names.map(
    (name) => !checkColumn.test(name) && (unnamed || !bookkeepingColumn.test(name)),
  );
  const columns = said.filter(Boolean).length;
  if (columns === 0) {
    throw new Unreadable(
      'A table of criteria needs a column for their words, such as "Criterion".',
    );
  }

  return rows.map((row) => {
    const cells = row.children.map(({ text }, column): Noted => {
      const words = oneLine(text.replaceAll(/<br ?\/?>/gi, " "));
      if (nothing.test(words)) return noted("");
      if (checkColumn.test(names[column] ?? "")) {
        const note = noted(words);
        return note.checks.length > 0 ? note : noted(`(check: ${words})`);
      }
      if (!said[column]) return noted("");
      return under(columns > 1 ? (titles[column] ?? "") : "", noted(words));
    });
    return joined(cells, "; ");
  });
}

const isIntroduction = ({ text, checks }: Noted): boolean =>
  checks.length === 0 && /:[*_]*$/.test(text.slice(-5));

/** What a block lists, whatever stands around it. Null for prose. */
function listedIn(node: MarkdownNode): Noted[] | null {
  if (node.type === "list") return fromList(node);
  if (node.type === "table") return fromTable(node);
  if (node.type === "html" && /<(li|td)\b|check:/i.test(node.text)) {
    throw new Unreadable(
      'Its criteria are in HTML. Write them as a list, each starting with "- ".',
    );
  }
  if (node.type === "quote") {
    const inner = node.children.map(listedIn);
    return inner.some(Boolean) ? inner.flatMap((entries) => entries ?? []) : null;
  }

  const lines = node.text.split("\n").map((line) => line.trim());
  if (node.type === "code") {
    const [first, another] = parseBlocks(node.text);
    if (first?.type === "list" && !another) return fromList(first);
    const isScenario = lines.some((line) => /^(Given|Then) /.test(line));
    const steps = lines.filter((line) => !/^(Feature:|@|#)/.test(line));
    return isScenario ? fromLines(steps.join("\n")) : null;
  }
  const marked = lines.some((line) => typedBullet.test(line) || numberedLabel.test(line));
  return node.type === "paragraph" && marked ? proseIn(node) : null;
}

function proseIn(node: MarkdownNode): Noted[] {
  if (node.type === "quote") return node.children.flatMap(proseIn);
  if (node.type !== "paragraph") return [];
  return fromLines(node.text).filter((entry) => !isIntroduction(entry));
}

function namesCheck(node: MarkdownNode): boolean {
  const paragraphs = [...descendants([node])].filter(({ type }) => type === "paragraph");
  return paragraphs.some(({ text }) => /check/i.test(text) && noted(text).checks.length > 0);
}

interface Reading {
  entries: Noted[];
  from: Block[];
}

/** The blocks under one subheading, or above the first. Prose beside a list is a remark. */
function readGroup(title: Block | null, blocks: Block[], amongLists: boolean): Reading {
  const lists = blocks.map(({ node }) => listedIn(node));
  const listed = lists.some(Boolean);
  const heading = title && noted(title.node.text.replace(/^(\*\*|__)(.*)\1:?$/, "$2"));
  const found = blocks.map(({ node }, index) => {
    const remark = (listed || amongLists) && !heading?.checks.length && !namesCheck(node);
    return lists[index] ?? (remark ? [] : proseIn(node));
  });
  const entries = withScenariosJoined(found.flat());
  const from = blocks.filter((_, index) => found[index]?.length);
  if (!title || !heading) return { entries, from };

  const isCriterion = heading.checks.length > 0 || (!listed && (!amongLists || entries.length > 0));
  if (!isCriterion) return { entries, from };
  const whole = joined([heading, joined(entries, " ")], /[.:]$/.test(heading.text) ? " " : ": ");
  const apart =
    heading.checks.length > 0
      ? [heading, ...entries]
      : entries.map((entry) => under(heading.text, entry));
  return { entries: whole.checks.length > 1 ? apart : [whole], from: [title, ...from] };
}

/** A note on a line or a bullet of its own belongs to the criterion above it. */
function criteriaOf(entries: Noted[]): Criterion[] {
  const criteria: Criterion[] = [];
  for (const { text, checks } of entries) {
    if (!nothing.test(text)) criteria.push({ text: text.trim(), check: null });
    const criterion = criteria.at(-1);
    for (const check of checks) {
      if (!criterion) throw new Unreadable(`The check "${check}" follows no criterion.`);
      if (criterion.check !== null && criterion.check !== check) {
        throw new Unreadable(
          `"${criterion.text.slice(0, 60)}" names two checks, "${criterion.check}" and "${check}". Give each a criterion of its own.`,
        );
      }
      criterion.check = check;
    }
  }
  return criteria;
}

/** Markdown drops the cells that have no column, and a bare `|` in a pattern makes one. */
function refuseSurplusCells({ node, source }: Block): void {
  if (node.type !== "table") return;
  const columns = node.children[0]?.children.length ?? 0;
  const cellsIn = (row: string) =>
    row
      .trim()
      .replaceAll(/^\||\|$/g, "")
      .split(/(?<!\\)\|/);
  const long = source.split("\n").find((row) => cellsIn(row).length > columns);
  if (long) {
    throw new Unreadable(
      `The row "${long.slice(0, 60)}" has more cells than the header. Write a | in a cell as \\|.`,
    );
  }
}

/** The criteria in the blocks of their section, and the blocks that they were read from. */
export function readCriteria(section: Block[]): { criteria: Criterion[]; from: Block[] } {
  const all: { title: Block | null; blocks: Block[] }[] = [{ title: null, blocks: [] }];
  for (const block of section.filter(({ opens }) => !opens)) {
    if (block.isHeading) all.push({ title: block, blocks: [] });
    else all.at(-1)?.blocks.push(block);
  }
  const groups = all.filter(({ title }) => !aside.test(title?.node.text ?? ""));
  const blocks = groups.flatMap((group) => group.blocks);
  for (const block of blocks) refuseSurplusCells(block);

  const amongLists = blocks.some(({ node }) => listedIn(node));
  const readings = groups.map((group, index) =>
    readGroup(group.title, group.blocks, amongLists || (index === 0 && groups.length > 1)),
  );
  const criteria = criteriaOf(readings.flatMap(({ entries }) => entries));
  if (criteria.length === 0 && blocks.some(({ node }) => node.type === "code")) {
    throw new Unreadable(
      'Its criteria are in a block of code. Write them as a list, each starting with "- ".',
    );
  }
  const from = readings.flatMap((reading) => reading.from);
  return { criteria, from: [...from, ...section.filter(({ opens }) => opens)] };
}
