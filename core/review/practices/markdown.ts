import { parseDocument, stringify } from "yaml";
import * as z from "zod";
import { errorInWords } from "../../platform/api/field-words.ts";
import { type FieldError, isRefusal, parseInput } from "../../platform/api/refusal.ts";
import { canonicalJson } from "../../platform/digest.ts";
import { linesOf, parseBlocks } from "../../platform/markdown.ts";
import { type Definition, definition as definitionShape } from "./definition.ts";
import { writtenDefinition } from "./written.ts";

/** A definition as it was typed, not yet checked. */
type Fields = Record<string, unknown>;

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

const asList = (value: unknown) => (typeof value === "string" ? [value] : value);

function withLists(value: unknown): unknown {
  if (!isFields(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, one]) => [name, asList(one)]));
}

/** People type `kinds: issue` for a list of one, and `reads: [diff]` for required sources. */
function spelledOut({ kinds, reads, reviewOn, appliesWhen, ...rest }: Fields): Fields {
  const [sources, events] = [asList(reads), asList(reviewOn)];
  const spelled = {
    kinds: asList(kinds),
    reads: Array.isArray(sources)
      ? Object.fromEntries(sources.map((source) => [source, "required"]))
      : reads,
    reviewOn: Array.isArray(events) ? { events } : withLists(reviewOn),
    appliesWhen: withLists(appliesWhen),
  };
  const given = Object.entries(spelled).filter(([, value]) => value !== undefined);
  return { ...rest, ...Object.fromEntries(given) };
}

/** The typed fields over a definition. Naming one condition leaves its other conditions standing. */
function overlay(base: Definition | undefined, typed: Fields): Fields {
  const merged = (["reviewOn", "appliesWhen"] as const).flatMap((name) =>
    isFields(typed[name]) ? [[name, { ...base?.[name], ...typed[name] }]] : [],
  );
  return { ...base, ...typed, ...Object.fromEntries(merged) };
}

/** What a file says. Either part may be left as it is. */
export interface PracticeFile {
  definition: Definition | null;
  enabled: boolean | null;
}

class FileFault extends Error {}

const frontMatter = /^\s*---[ \t]*\n(?<yaml>(?:.*\n)*?)---[ \t]*(?:\n|$)/;

function readFrontMatter(text: string): { fields: Fields; body: string } {
  const found = frontMatter.exec(text);
  if (!found && /^\s*---/.test(text)) throw new FileFault("its front matter has no closing ---");
  if (!found) return { fields: {}, body: text };

  const document = parseDocument(`\n${found.groups?.yaml}`);
  const [error] = document.errors;
  if (error) {
    const hint = error.code === "BAD_ALIAS" ? " Put a glob that starts with * in quotes." : "";
    throw new FileFault(`its front matter: ${error.message.replace(/:?\n[\s\S]*/, ".")}${hint}`);
  }

  let fields: unknown;
  try {
    fields = document.toJS() ?? {};
  } catch {
    throw new FileFault("its front matter: put a value that starts with * in quotes");
  }
  if (typeof fields !== "object" || Array.isArray(fields)) {
    throw new FileFault("its front matter must be lines of `name: value`");
  }
  return { fields: fields as Fields, body: text.slice(found[0].length) };
}

function readScript(section: string): { source: string } {
  const [block, another] = parseBlocks(section).filter(({ type }) => type === "code");
  if (!block || another) {
    throw new FileFault("its Script section must hold one fenced block of code");
  }
  return { source: block.text };
}

/** Text above the first section is the guidance, or the criteria if those have no section. */
function readBody(body: string): Fields {
  const lines = linesOf(body);
  const between = (start: number, end?: number) => lines.slice(start, end).join("\n").trim();
  const marks = parseBlocks(body).flatMap((node, index) => {
    if (node.type !== "heading") return [];
    const {
      text: words,
      lines: [start, end],
    } = node;
    const section = /^[*_]*(criteria|guidance|script)[*_:\s]*$/i.exec(words)?.[1]?.toLowerCase();
    const name = section ?? (index === 0 && node.number === 1 ? "title" : null);
    return name ? { name, words, start, end } : [];
  });

  const sections: Record<string, string> = {};
  let preface = between(0, marks[0]?.start);
  marks.forEach(({ name, words, end }, index) => {
    const text = between(end, marks[index + 1]?.start);
    if (name in sections) throw new FileFault(`it has two ${words} sections`);
    sections[name] = name === "title" ? words : text;
    if (name === "title") preface = text;
  });

  const prefaceIs = "criteria" in sections ? "guidance" : "criteria";
  if (preface) sections[prefaceIs] = `${preface}\n\n${sections[prefaceIs] ?? ""}`.trim();
  return {
    ...sections,
    ...(sections.script !== undefined && { script: readScript(sections.script) }),
  };
}

function check<Value>(shape: z.ZodType<Value>, input: unknown): Value {
  const parsed = parseInput(shape, input, "front matter");
  if (!isRefusal(parsed)) return parsed.value;

  // Other messages stand, since they name the key or the choices that a file may hold.
  const faults = (parsed.facts.errors as FieldError[]).map((error) => {
    const sized = error.limit !== undefined || error.message.endsWith("received undefined");
    return `${error.field}: ${sized ? errorInWords(error).slice(0, -1) : error.message}`;
  });
  throw new FileFault(faults.join("; "));
}

const switchField = z.object({ enabled: z.boolean().nullable().default(null) });

function read(text: string, shipped: Definition | undefined): PracticeFile {
  if (text.includes("\0")) throw new FileFault("it is not UTF-8 text; save it as UTF-8");
  const parts = readFrontMatter(text.replace(/^\uFEFF/, "").replaceAll(/\r\n?/g, "\n"));
  const { enabled } = check(switchField, parts.fields);
  const { enabled: _enabled, ...fields } = parts.fields;

  const sections = readBody(parts.body);
  const twice = Object.keys(sections).find(
    (name) => name in fields && fields[name] !== sections[name],
  );
  if (twice) throw new FileFault(`${twice}: given both in the front matter and in the text`);

  const written = { ...fields, ...sections };
  if (Object.keys(written).length === 0) {
    if (enabled === null) throw new FileFault("it is empty");
    return { definition: null, enabled };
  }
  const base = "criteria" in written ? undefined : shipped;
  return { definition: check(writtenDefinition, overlay(base, spelledOut(written))), enabled };
}

/** A file with no criteria changes only the fields that it names, of the `shipped` definition. */
export function readPracticeFile(
  text: string,
  shipped?: Definition,
): PracticeFile | { fault: string } {
  try {
    return read(text, shipped);
  } catch (error) {
    if (error instanceof FileFault) return { fault: error.message };
    throw error;
  }
}

function withoutDefaults(value: Fields, defaults: Fields): Fields {
  const differs = ([name, member]: [string, unknown]) =>
    canonicalJson(member) !== canonicalJson(defaults[name]);
  return Object.fromEntries(Object.entries(value).filter(differs));
}

function fenced(source: string): string {
  const longest = (source.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}js\n${source}\n${fence}`;
}

export function writePracticeFile(definition: Definition, enabled: boolean): string {
  const { title, group, kinds, about, reads, severity, criteria, guidance, ...rest } = definition;
  const defaults = definitionShape.parse({ title, criteria });
  const appliesWhen = withoutDefaults(rest.appliesWhen, defaults.appliesWhen);
  const source = rest.script && "source" in rest.script ? rest.script.source : null;
  const fields = {
    title,
    enabled,
    group,
    kinds,
    about,
    reads,
    severity,
    ...withoutDefaults(
      { ...rest, appliesWhen, script: source ? null : rest.script },
      { ...defaults, appliesWhen: {} },
    ),
  };

  const blocks = [
    `---\n${stringify(fields)}---`,
    `## Criteria\n\n${criteria}`,
    guidance && `## Guidance\n\n${guidance}`,
    source && `## Script\n\n${fenced(source)}`,
  ];
  const text = `${blocks.filter(Boolean).join("\n\n")}\n`;

  // Prose that has a section's heading in it, or an open fence, is safe only as YAML.
  const survives = canonicalJson(readPracticeFile(text)) === canonicalJson({ definition, enabled });
  if (survives) return text;
  return `---\n${stringify({ ...fields, criteria, guidance, script: rest.script })}---\n`;
}
