import * as z from "zod";

/** A shape in the part of JSON Schema that every vendor takes: closed objects, and no bounds. */
export function answerSchema(shape: z.ZodType): Record<string, unknown> {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(shape, {
    override({ jsonSchema }) {
      delete jsonSchema.minimum;
      delete jsonSchema.maximum;
    },
  });
  return schema;
}

const failuresAtMost = 50;
const endOfThought = "</think>";

const stringOrBracket = /"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{}]/gs;
const stringOrLastComma = /"[^"\\]*(?:\\.[^"\\]*)*"?|,(?=\s*[\]}])/gs;

/** Where the JSON value that opens at `start` closes, or -1. Strings may hold any bracket or fence. */
function closeOf(text: string, start: number): number {
  const token = stringOrBracket;
  token.lastIndex = start;
  let depth = 0;
  for (let found = token.exec(text); found; found = token.exec(text)) {
    if (found[0] === "{" || found[0] === "[") depth += 1;
    else if (!found[0].startsWith('"') && --depth === 0) return token.lastIndex;
  }
  return -1;
}

/** Escapes raw line breaks and tabs, and a backslash that begins no escape, as in a quoted `\d`. */
function escaped(string: string): string {
  return string.replace(/\\(?:["\\/bfnrt]|u[\da-fA-F]{4})|[\\\p{Cc}]/gu, (found) =>
    found.length > 1 ? found : JSON.stringify(found).slice(1, -1),
  );
}

/**
 * Forgives only slips with one meaning. A general repair would also close an answer that was cut
 * off, and what is left of one can read as clean. Null stands for nothing to say, and is left out.
 */
function parseUntidy(json: string): unknown {
  const tidy = json.replace(stringOrLastComma, (found) => (found === "," ? "" : escaped(found)));
  return JSON.parse(tidy, (_key, value) => value ?? undefined);
}

/** A reply less the reasoning that opens it, also while that is still being written. */
export function withoutThought(reply: string): string {
  if (!reply.trimStart().startsWith("<think>")) return reply;
  const end = reply.indexOf(endOfThought);
  return end < 0 ? "" : reply.slice(end + endOfThought.length).trimStart();
}

/** The JSON values in a reply, whatever reasoning, prose or fences stand around them. */
export function jsonValuesIn(reply: string): unknown[] {
  const text = withoutThought(reply);
  const opening = /\{\s*"|\[\s*\{|<\/think>/g;
  let values: unknown[] = [];
  let failures = 0;
  let thought = false;

  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    if (found[0] === endOfThought) {
      // Some templates open the reasoning themselves, so all that came before was a draft.
      values = [];
      if (!thought) failures = 0;
      thought = true;
    } else if (failures < failuresAtMost) {
      const end = closeOf(text, found.index);
      try {
        values.push(parseUntidy(text.slice(found.index, Math.max(found.index, end))));
        opening.lastIndex = end;
      } catch {
        // Not JSON after all. What it encloses may still be.
        failures += 1;
      }
    }
  }
  return values;
}

export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

/** Models give one thing bare where a list is asked for. */
export function listOf(value: unknown): unknown[] {
  return [value].flat().filter((each) => each !== undefined && each !== null);
}

const wholeNumberFields = ["startLine", "endLine"];

/** An object's fields, with line numbers that came as strings read, and unreadable ones left out. */
export function withLineNumbers(value: unknown): Record<string, unknown> {
  const fields = { ...fieldsOf(value) };
  for (const name of wholeNumberFields) {
    const line = Number.parseInt(String(fields[name]).replace(/^L/, ""), 10);
    if (Number.isSafeInteger(line)) fields[name] = line;
    else delete fields[name];
  }
  return fields;
}
