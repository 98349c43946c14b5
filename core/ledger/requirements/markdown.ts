import { parse } from "yaml";
import { isRefusal, parseInput, type Refusal, refuse } from "../../platform/api/refusal.ts";
import { ledgerLimits } from "../../platform/limits.ts";
import { type Ask, ask } from "./ask.ts";
import { Unreadable } from "./check-notes.ts";
import { readCriteria } from "./criteria.ts";
import { type Block, isProse, namesIn, normalised, oneLine, outlineOf } from "./outline.ts";

const frontMatter = /^\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/;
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

/** The objective is its own section, or else the paragraphs that come first. */
function objectiveBlocks(blocks: Block[]): Block[] {
  const section = blocks.filter((block) => block.section === "Objective");
  const prose = ["paragraph", "quote", "table"];
  const end = blocks.findIndex(({ node, opens }) => opens || !prose.includes(node.type));
  return section.length > 0 ? section : blocks.slice(0, end < 0 ? undefined : end);
}

function readSections(markdown: string, titled: boolean): Record<string, unknown> {
  const outline = outlineOf(normalised(markdown));
  const textOf = (blocks: Block[]): string =>
    blocks.map(({ source, section, opens }) => (opens ? `## ${section}` : source)).join("\n\n");

  const [first] = outline;
  const heading = !titled && first?.node.type === "heading" && !first.opens ? first.node : null;
  const blocks = outline.filter(({ node }) => node !== heading);
  const objective = objectiveBlocks(blocks);
  const { criteria, from: criteriaBlocks } = readCriteria(
    outline.filter(({ section }) => section === "Acceptance criteria"),
  );
  const read = new Set([...objective, ...criteriaBlocks]);
  const lists = (["Scope", "Dependencies"] as const).filter((name) => !isProse(outline, name));
  const [scopeKeys = [], dependencies = []] = (["Scope", "Dependencies"] as const).map((name) =>
    lists.includes(name) ? namesIn(outline, name) : [],
  );
  const rest = blocks.filter(
    (block) => !read.has(block) && !lists.some((name) => name === block.section),
  );

  const found = {
    title: oneLine(heading?.text ?? ""),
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
  let sections: Record<string, unknown>;
  try {
    sections = readSections(clean.slice(matter?.[0].length), known.title !== undefined);
  } catch (error) {
    if (error instanceof Unreadable) return unreadable(error.message);
    throw error;
  }
  const twice = Object.keys(front.fields).find((name) => name !== "title" && name in sections);
  if (twice) return unreadable(`${twice} is in both the front matter and the text. Keep one.`);

  const title = given.title ?? sections.title;
  if (!title) return unreadable("It has no title. Start it with a heading, such as `# Title`.");
  const parsed = parseInput(ask, { objective: title, ...given, ...sections, title });
  return isRefusal(parsed) ? parsed : parsed.value;
}
