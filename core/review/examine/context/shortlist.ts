import { contextLimits } from "../../../platform/limits.ts";
import { grammarOf } from "../../../platform/syntax/grammars.ts";
import { isTest } from "../../practices/catalogue/reading/paths.ts";
import type { Passage } from "../sources/sources.ts";
import type { Focus } from "./focus.ts";
import { moduleOf, reach, sharePackage } from "./links.ts";

// Parsing a repository would take minutes. Its words choose the few files that are parsed.

const filesPerName = { defines: 3, uses: 5 };
const focusesPerName = 3;
const namesInOneFile = 60;
const mentionsAtMost = 1_000_000;

const languageOf = (path: string) => grammarOf(path)?.language;

/** The files in the focuses' languages, nearest to them first. */
export function worthScanning(paths: string[], focuses: Focus[]): string[] {
  const linked = focuses.filter(({ uses, affected }) => uses.size + affected.size > 0);
  const languages = new Set(linked.map(({ path }) => languageOf(path)));
  const own = new Set(focuses.map(({ path }) => path));
  const foldersAbove = (path: string): string[] =>
    [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
  const near = new Set(linked.flatMap(({ path }) => foldersAbove(path)));
  const imported = new Set(
    linked.flatMap(({ outline }) => outline?.imports.flatMap(({ words }) => [...words]) ?? []),
  );

  return paths
    .filter((path) => !own.has(path) && languages.has(languageOf(path)))
    .map((path) => {
      const shared = foldersAbove(path).findLastIndex((folder) => near.has(folder));
      return { path, nearness: shared + (imported.has(moduleOf(path).name) ? 3 : 0) };
    })
    .sort((a, b) => b.nearness - a.nearness)
    .slice(0, contextLimits.filesScanned)
    .map(({ path }) => path);
}

const declaring = new Set(
  "def class func fn function function* const let var type interface struct enum trait static record macro_rules!".split(
    " ",
  ),
);
const using = new Set("return new await import in if and or not case throw extends".split(" "));

/** How much a word looks as if it is being declared, by what stands before it on its line. */
function declaredness(text: string, offset: number): number {
  const near = text.slice(Math.max(0, offset - 80), offset);
  const before = near.slice(near.lastIndexOf("\n") + 1).trimStart();
  const last = before.trimEnd().split(" ").at(-1) ?? "";
  if (declaring.has(last) || (before.startsWith("func (") && before.endsWith(") "))) return 1;
  if (before === "" || last.endsWith("exports.") || last.endsWith("prototype.")) return 0.4;
  return /[\w>\]] $/.test(before) && !using.has(last) && !/^(?:\/\/|[*#])/.test(before) ? 0.4 : 0;
}

interface Wanted {
  relation: keyof typeof filesPerName;
  focuses: Focus[];
  best: { path: string; score: number }[];
}

/** Keeps, for each name that the focuses lead to, the few files most likely to declare or use it. */
export class Shortlist {
  readonly #wanted = new Map<string, Wanted[]>();
  #mentionsLeft = mentionsAtMost;

  constructor(focuses: Focus[]) {
    const testsLast = focuses.toSorted((a, b) => Number(isTest(a.path)) - Number(isTest(b.path)));
    for (const focus of testsLast) {
      for (const name of focus.affected.keys()) this.#want(name, "uses", focus);
      for (const name of focus.uses.keys()) this.#want(name, "defines", focus);
    }
  }

  take({ path, text }: Passage): void {
    const found = new Map<string, number>();
    for (const { 0: name, index } of text.matchAll(/[\w$\u00c0-\uffff]+/g)) {
      if (!this.#wanted.has(name) || found.get(name) === 1) continue;
      if (this.#mentionsLeft-- <= 0 || found.size >= namesInOneFile) break;
      found.set(name, Math.max(found.get(name) ?? 0, declaredness(text, index)));
    }

    const mentions = new Map<Focus, boolean>();
    const mayImport = (focus: Focus): boolean => {
      const known = mentions.get(focus);
      const may =
        known ?? (sharePackage(path, focus.path) || text.includes(moduleOf(focus.path).name));
      mentions.set(focus, may);
      return may;
    };
    const scoreFor = (focus: Focus, name: string, { relation }: Wanted, declared: number) => {
      const { outline, affected } = focus;
      if (languageOf(focus.path) !== languageOf(path)) return 0;
      if (relation === "uses")
        return (affected.get(name)?.weight ?? 0) * (mayImport(focus) ? 1 : 0.2);
      if (!outline || declared === 0) return 0;

      const user = { path: focus.path, outline };
      return 2 * declared * (0.1 + Math.max(reach(user, path) * 0.7, reach(user, path, name)));
    };

    for (const [name, declared] of found) {
      for (const wanted of this.#wanted.get(name) ?? []) {
        const scores = wanted.focuses.map((focus) => scoreFor(focus, name, wanted, declared));
        const score = Math.max(...scores) * (isTest(path) ? 0.4 : 1);
        if (score === 0) continue;
        wanted.best = [...wanted.best, { path, score }]
          .sort((a, b) => b.score - a.score || (a.path < b.path ? -1 : 1))
          .slice(0, filesPerName[wanted.relation]);
      }
    }
  }

  /** The most promising first. */
  paths(): string[] {
    const totals = new Map<string, number>();
    for (const { best } of [...this.#wanted.values()].flat()) {
      for (const [index, { path, score }] of best.entries()) {
        totals.set(path, (totals.get(path) ?? 0) + score ** 2 / (1 + index));
      }
    }
    const ordered = [...totals].sort(([, a], [, b]) => b - a);
    return ordered.slice(0, contextLimits.filesParsed).map(([path]) => path);
  }

  #want(name: string, relation: Wanted["relation"], focus: Focus): void {
    // A private member is named only in its own file.
    const full = this.#wanted.size >= contextLimits.names && !this.#wanted.has(name);
    if (full || name.startsWith("#")) return;

    const all = this.#wanted.get(name) ?? [];
    const same = all.find((wanted) => wanted.relation === relation);
    if (!same) all.push({ relation, focuses: [focus], best: [] });
    else if (same.focuses.length < focusesPerName) same.focuses.push(focus);
    this.#wanted.set(name, all);
  }
}
