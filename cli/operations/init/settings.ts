// The package's main file loads its parts in a way that cannot be bundled.
import {
  applyEdits,
  findNodeAtLocation,
  getNodeValue,
  modify,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser/lib/esm/main.js";
import { parse, stringify } from "smol-toml";

type Addition = { key: string | number; value: object } | null;

function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

/** Adds one member at `path`, given what is there, and keeps all else. It throws on what it cannot read. */
export function addToJson(
  existing: string,
  path: string[],
  addition: (there: unknown) => Addition,
): string {
  const text = existing.trim() === "" ? "{}\n" : existing;
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  const [fault] = errors;
  if (fault) {
    const line = text.slice(0, fault.offset).split("\n").length;
    throw new Error(`line ${line} is not JSON (${printParseErrorCode(fault.error)})`);
  }

  const there = tree && findNodeAtLocation(tree, path);
  const added = addition(there && getNodeValue(there));
  if (!added) return existing;

  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = {
    insertSpaces: !indent.includes("\t"),
    tabSize: indent.length,
    eol: lineEndOf(text),
  };
  const options = { formattingOptions, isArrayInsertion: true };
  return applyEdits(text, modify(text, [...path, added.key], added.value, options));
}

/** Appends a table, unless it is there. It throws on what it cannot read, or could not then. */
export function addToToml(text: string, parent: string, name: string, table: object): string {
  const read = (source: string) => parse(source, { integersAsBigInt: "asNeeded" });
  if (name in Object(read(text)[parent])) return text;

  const gap = text.trim() === "" ? "" : text.endsWith("\n") ? "\n" : "\n\n";
  const added = `${gap}${stringify({ [parent]: { [name]: table } }).trim()}\n`;
  const merged = text + added.replaceAll("\n", lineEndOf(text));
  read(merged);
  return merged;
}
