import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { CliError } from "../../platform/terminal.ts";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** A file's text, or standard input's for `-`. */
export function readText(path: string): string {
  try {
    return utf8.decode(readFileSync(path === "-" ? 0 : path));
  } catch (error) {
    const cause = error instanceof TypeError ? "it is not UTF-8 text" : (error as Error).message;
    throw new CliError(`${path} cannot be read: ${cause}.`);
  }
}

export function readJson(path: string): Record<string, unknown> {
  const text = readText(path);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new CliError(`${path} is not JSON: ${(error as Error).message}`);
  }
}

/** The file itself, or a folder's Markdown files in natural order, less its README. */
export function filesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];

  const names = readdirSync(path, { recursive: true, encoding: "utf8" }).filter(
    (name) => /\.(md|markdown)$/i.test(name) && !/(^|[/\\])(\.|readme\.)/i.test(name),
  );
  if (names.length === 0) throw new CliError(`${path} holds no Markdown file.`);
  return names
    .sort(new Intl.Collator("en", { numeric: true }).compare)
    .map((name) => join(path, name));
}
