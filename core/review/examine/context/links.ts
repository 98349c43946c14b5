import { grammarOf } from "../../../platform/syntax/grammars.ts";
import type { Declaration, Outline, Reference } from "../../../platform/syntax/outline.ts";

// Names are matched with no compiler, so a link between two files is a likelihood from 0 to 1.

export interface Outlined {
  path: string;
  outline: Outline;
}

export const folderOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);

const namesItsFolder = new Set(["index", "__init__", "mod", "lib"]);

/** The word by which other files import this one, and the word before that. */
export function moduleOf(path: string): { name: string; parent: string } {
  const parts = path.split("/");
  const [stem = ""] = parts.pop()?.split(".") ?? [];
  if (!path.endsWith(".go") && !namesItsFolder.has(stem)) parts.push(stem);
  return { name: parts.at(-1) ?? "", parent: parts.at(-2) ?? "" };
}

/** Whether the two see each other's names with no import. */
export function sharePackage(one: string, other: string): boolean {
  const language = grammarOf(one)?.language;
  return (language === "go" || language === "java") && folderOf(one) === folderOf(other);
}

/** How plainly a file imports the one at `path`, in a statement that has `word` if one is given. */
export function reach(user: Outlined, path: string, word?: string): number {
  if (user.path === path || sharePackage(user.path, path)) return 1;

  const { name, parent } = moduleOf(path);
  const beside = folderOf(user.path) === folderOf(path);
  const strengths = user.outline.imports.map(({ words }) => {
    const names = word !== undefined && words.has(word);
    if (word !== undefined && !names && !words.has("*")) return 0;
    if (words.has(name)) return words.has(parent) ? 1 : beside ? 0.9 : 0.7;
    if (words.has("*") && (words.has(parent) || (words.has("super") && beside))) return 0.6;
    // It may come through a file that only passes it on.
    return names ? (words.has(parent) ? 0.6 : 0.4) : 0;
  });
  return Math.max(0, ...strengths);
}

/** A name of several words is seldom that of some library's method too. */
const isCompound = (name: string): boolean => /[a-z][A-Z_]/.test(name);

const selves = new Set(["this", "self", "Self", "cls", "super"]);

/** How likely it is that a name in one file means a declaration in the file at `path`. */
export function likelihood(
  user: Outlined,
  { qualifier }: Reference,
  path: string,
  { name, owner }: Declaration,
): number {
  if (name === null) return 0;

  const { language } = user.outline;
  const imported = reach(user, path);
  if (qualifier === null) {
    if (language === "go") return owner === null && sharePackage(user.path, path) ? 1 : 0;
    // In Rust, a word that is imported as a module and stands alone is a variable.
    if (language === "rust" && user.path !== path && name === moduleOf(path).name) return 0;
    if (owner === null) return reach(user, path, name);
    if (language !== "java") return 0;
    return user.path === path ? 1 : isCompound(name) ? imported / 2 : 0;
  }

  if (qualifier === owner) return Math.max(0.6, imported);
  if (owner === null) {
    if (selves.has(qualifier) || user.path === path) return 0;
    if (qualifier === moduleOf(path).name) return Math.max(0.5, imported);
    return language === "go" ? 0 : reach(user, path, qualifier) >= 0.7 ? 0.7 : 0;
  }
  if (selves.has(qualifier) && user.path === path) return 1;
  return isCompound(name) ? 0.3 + imported / 2 : imported * 0.3;
}
