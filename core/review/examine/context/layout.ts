import type { DiffFile } from "../../../platform/diffs/diff.ts";
import { contextLimits } from "../../../platform/limits.ts";
import { type Block, checkoutBlock, quoted, sizeOf } from "../prompts/blocks.ts";
import { type Excerpt, enclosing, importsUsed } from "./excerpts.ts";
import type { Focus } from "./focus.ts";
import type { Lead } from "./leads.ts";
import { Page } from "./page.ts";

/** The characters of context that these files are given, if the prompt has room. */
export function budgetFor(files: DiffFile[]): number {
  const { baseCharacters, charactersPerLine, characters } = contextLimits;
  const lines = files.reduce((sum, { additions, deletions }) => sum + additions + deletions, 0);
  return Math.min(baseCharacters + lines * charactersPerLine, characters);
}

/** What the enclosing functions may take before any other file gets its turn. */
const enclosingShare = 0.55;
/** A lead below this waits until the work's own functions are complete. */
const strongScore = 1;
const leadsAtMost = 400;

/** Spends a budget on excerpts. Lines that two of them share are paid for once. */
export class Layout {
  readonly #pages: Map<string, Page>;
  readonly #others = new Map<string, Partial<Record<"defines" | "uses", Set<string>>>>();
  readonly #own: Set<string>;
  #left: number;

  /** `pages` are the work's own files, with what is shown of them in any case. */
  constructor(pages: Map<string, Page>, characters: number) {
    this.#pages = new Map(pages);
    this.#own = new Set(pages.keys());
    this.#left = characters;
  }

  fill(focuses: Focus[], leads: Lead[]): void {
    const own = focuses.flatMap(enclosing).sort((a, b) => b.score - a.score);
    const reserve = this.#left * (1 - enclosingShare);
    for (const excerpt of own) this.#add(excerpt, reserve);

    const best = leads.slice(0, leadsAtMost);
    const later = [
      ...best.filter(({ score }) => score >= strongScore),
      ...own,
      ...focuses.flatMap(importsUsed),
      ...best.filter(({ score }) => score < strongScore),
    ];
    for (const excerpt of later) this.#add(excerpt);
  }

  /** Shows the rest of each of the work's files while there is room, the shortest first. */
  complete(focuses: Focus[]): void {
    const stretches = () => [{ first: 1, last: Infinity }];
    for (const file of focuses.toSorted((a, b) => a.rows.length - b.rows.length)) {
      this.#add({ file, stretches, score: 0 });
    }
  }

  /** The files that are not the work's own. */
  blocks(): Block[] {
    return [...this.#others]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([path, { defines, uses }]) =>
        checkoutBlock(
          { path, defines: defines && [...defines], uses: uses && [...uses] },
          this.#pages.get(path)?.lines() ?? [],
        ),
      );
  }

  #add({ file, stretches, about }: Excerpt, reserve = 0): void {
    const { path } = file;
    const page = this.#pages.get(path) ?? new Page(file.rows);
    this.#pages.set(path, page);
    const rows = page.unshown(stretches());
    if (rows.length === 0 || rows.length > this.#left) return;

    const other = this.#own.has(path) ? undefined : about;
    const heading = this.#others.has(path)
      ? 0
      : sizeOf([checkoutBlock({ path, defines: [], uses: [] }, [])]);
    const cost = page.costOf(rows) + (other ? heading + quoted(other.name).length + 1 : 0);
    if (cost > this.#left - reserve) return;

    this.#left -= cost;
    page.show(rows);
    if (!other) return;
    const names = this.#others.get(path) ?? {};
    names[other.relation] = (names[other.relation] ?? new Set()).add(other.name);
    this.#others.set(path, names);
  }
}
