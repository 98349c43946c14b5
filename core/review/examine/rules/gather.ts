import { createHash } from "node:crypto";
import { basename, join } from "node:path/posix";
import { folderOf, type Listing } from "../../../forges/code.ts";
import { ruleLimits } from "../../../platform/limits.ts";
import { descendants, parseMarkdown } from "../../../platform/markdown.ts";
import type { Unread } from "../sources/capture.ts";
import { passage } from "../sources/passages.ts";
import type { RuleFile, Rules } from "../sources/sources.ts";
import { covers, isWithin } from "./rules.ts";

/** One commit's files, wherever they are kept. */
export interface RuleReader {
  list(folders: string[]): Promise<Listing>;
  /** Null if there is no such file. */
  read(path: string): Promise<string | null | { unread: "too_large" | "rules_unreadable" }>;
}

/** In the order in which they get room: what was written for reviewers first. */
const names = [
  "REVIEW.md",
  "AGENTS.md",
  "CLAUDE.md",
  "copilot-instructions.md",
  ...[".md", ".markdown", ".rst", ".adoc", ".txt", ""].map((ending) => `CONTRIBUTING${ending}`),
];

/** Files that are kept in a folder and speak for the whole repository. */
const keptAside: Record<string, RegExp> = {
  ".github": /^(?:contributing|review|copilot-instructions)\b/i,
  ".claude": /^claude\b/i,
  docs: /^contributing\b/i,
};

interface Wanted {
  path: string;
  /** The folder that it speaks for. */
  folder: string;
  /** How many links and imports led to it. */
  hops: number;
}

/** Deeper down, a name in another case is likely a page about the subject, as `docs/agents.md` is. */
function asRuleFile(path: string): (Wanted & { rank: number }) | null {
  const [home, name] = [folderOf(path), basename(path)];
  const aside = Object.hasOwn(keptAside, home) && keptAside[home]?.test(name);
  const folder = aside ? "" : home;
  const rank = names.findIndex((known) =>
    folder === "" ? known.toLowerCase() === name.toLowerCase() : known === name,
  );
  return rank < 0 ? null : { path, folder, hops: 0, rank };
}

/** The folders whose rules could cover these files, the top first. */
function foldersAbove(paths: string[]): string[] {
  const folders = new Set(["", ...Object.keys(keptAside)]);
  for (const path of paths) {
    for (let up = folderOf(path); up !== ""; up = folderOf(up)) folders.add(up);
  }
  return [...folders];
}

/** Null if it leaves the repository. */
function resolve(from: string, target: string): string | null {
  const path = join(folderOf(from), target);
  return /^[/~]/.test(target) || path.startsWith("..") ? null : path;
}

/** A link reads as its target's path, and so does one that Windows checked out and committed. */
function linkTarget(text: string): string | null {
  const line = text.trim();
  return line.length < 256 && /^[\w./-]+$/.test(line) && line.includes(".") ? line : null;
}

/** `@docs/style.md` in prose. A mention of a person or a package is none, nor is one in code. */
function importsIn(text: string): string[] {
  if (!text.includes("@")) return [];
  const prose = [...descendants(parseMarkdown(text))].filter(({ type }) => type === "text");
  return prose
    .flatMap((node) => node.text.split(/[\s(),;:]/))
    .filter((word) => word.startsWith("@"))
    .map((word) => word.slice(1).replace(/\.$/, ""))
    .filter((path) => /\.(?:md|mdc|mdx|markdown|rst|txt)$/i.test(path));
}

function isOnlyImports(text: string, imports: string[]): boolean {
  return text.split(/\s+/).every((word) => word === "" || imports.includes(word.slice(1)));
}

/**
 * The usual links and one-line imports, by git's id of them. Some repositories have one in every
 * folder, and so they take no request and none of the count.
 */
function usualPointers(): Map<string, string> {
  const texts = ["AGENTS.md", "./AGENTS.md", "CLAUDE.md", "@AGENTS.md", "@AGENTS.md\n"];
  const idOf = (text: string): string =>
    createHash("sha1").update(`blob ${text.length}\0${text}`).digest("hex");
  return new Map(texts.map((text) => [idOf(text), text]));
}

/** Adds a file, unless its words already cover the folder. */
function keep(files: RuleFile[], { path, folder }: Wanted, text: string): void {
  const read = passage(path, text);
  const words = read.text.trim();
  if (files.some((file) => file.text.trim() === words && covers(file, folder))) return;

  const known = files.find((file) => file.path === path);
  if (known) known.folders.push(folder);
  else files.push({ ...read, folders: [folder] });
}

/** The written rules that cover these files, masked and whole, and what could not be read of them. */
export async function gatherRules(
  reader: RuleReader,
  paths: string[],
  ignored: (path: string) => boolean = () => false,
  filesAtMost: number = ruleLimits.files,
): Promise<Rules> {
  const { entries, unlisted } = await reader.list(foldersAbove(paths));
  const links = new Set(entries.filter(({ kind }) => kind === "link").map(({ path }) => path));
  // A forge may answer for a link with its target's text, so the target has to be met first.
  const order = ({ path, folder, rank }: Wanted & { rank: number }): number =>
    (folder === "" ? 0 : folder.split("/").length) * 100 +
    (links.has(path) ? names.length : 0) +
    rank;
  const wanted: Wanted[] = entries
    .flatMap(({ path, kind }) => ((kind === "file" || kind === "link") && asRuleFile(path)) || [])
    .filter(({ folder }) => paths.some((path) => isWithin(folder, path)))
    .sort((a, b) => order(a) - order(b));

  const files: RuleFile[] = [];
  const unread = new Map(unlisted.map((folder) => [`${folder || "."}/`, "rules_not_sought"]));
  const texts = new Map<string, Awaited<ReturnType<RuleReader["read"]>>>();
  const usual = usualPointers();
  const pointers = new Map(
    entries.filter(({ id }) => usual.has(id)).map(({ path, id }) => [path, usual.get(id)]),
  );
  const met = new Set<string>();
  // The list grows while it is walked, by what its files link to and import.
  for (const next of wanted) {
    const { path, folder, hops } = next;
    if (met.has(`${folder}\0${path}`)) continue;
    met.add(`${folder}\0${path}`);

    const known = pointers.has(path) || texts.has(path);
    const spent = !known && texts.size >= filesAtMost;
    if (ignored(path) || spent || hops > ruleLimits.hops) {
      unread.set(path, ignored(path) ? "ignored" : "rules_left_out");
      continue;
    }
    if (!known) texts.set(path, await reader.read(path));
    const text = pointers.get(path) ?? texts.get(path) ?? "";
    if (typeof text !== "string" || text.includes("\0")) {
      unread.set(path, typeof text === "string" ? "undecodable" : text.unread);
      continue;
    }

    const bare = text.replace(/^\uFEFF/, "").replaceAll(/\r\n?/g, "\n");
    const link = links.has(path) && !/\s/.test(bare) ? bare : linkTarget(bare);
    const targets = link ? [link] : importsIn(bare).slice(0, 2 * ruleLimits.files);
    for (const target of targets.flatMap((named) => resolve(path, named) ?? [])) {
      wanted.push({ path: target, folder, hops: hops + 1 });
    }
    if (!link && !isOnlyImports(bare, targets)) keep(files, next, bare);
  }
  return { files, unread: Array.from(unread, ([path, reason]): Unread => ({ path, reason })) };
}

/** Files that came with the work, as text by path. */
export function readerOfTexts(texts: Map<string, string>): RuleReader {
  const entries = [...texts.keys()].map((path) => ({ path, id: "", kind: "file" as const }));
  return {
    list: async () => ({ entries, unlisted: [] }),
    read: async (path) => texts.get(path) ?? null,
  };
}
