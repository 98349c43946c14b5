import * as z from "zod";
import { checkoutLimits } from "../../../platform/limits.ts";
import type { Passage } from "../sources/sources.ts";

export const searchQuery = z.object({
  text: z.string().min(2).max(200).describe("Literal text within one line. Case is ignored."),
  glob: z.string().min(1).max(200).optional().describe("Search only the paths that match this."),
});
export type SearchQuery = z.infer<typeof searchQuery>;

export interface SearchHit {
  path: string;
  /** 0 when the text is in the file's path. */
  line: number;
  text: string;
}

export interface SearchResult {
  query: SearchQuery;
  /** The first few. `total` counts every line and path that matched. */
  hits: SearchHit[];
  total: number;
  /** Files that may hold text and could not be searched. */
  unsearched: number;
}

/** The repository at the reviewed commit, with credentials masked. */
export interface Checkout {
  /** Null if there is no such file, or it is not text. */
  readFile(path: string): Promise<string | null>;
  listFiles(glob?: string): Promise<string[]>;
  search(query: SearchQuery): Promise<SearchResult>;
}

/** A checkout as its host opens it. Scripts and models are given only the `Checkout`. */
export interface OpenCheckout extends Checkout {
  /** How many files that a person may have written cannot be read. */
  unreadCount(): number | Promise<number>;
  /** Those of these files that a person wrote and that are short enough to parse, in stored order. */
  written(paths: string[]): AsyncIterable<Passage>;
}

const shownAround = 100;

export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Counts every matching line of the files that it is shown, and keeps the first few. */
export class HitList {
  readonly hits: SearchHit[] = [];
  total = 0;
  readonly #pattern: RegExp;

  constructor(text: string) {
    this.#pattern = new RegExp(literalPattern(text), "gi");
  }

  takePath(path: string): void {
    if (path.search(this.#pattern) >= 0) this.#add(() => ({ path, line: 0, text: path }));
  }

  takeFile({ path, text }: Passage): void {
    const pattern = this.#pattern;
    pattern.lastIndex = 0;
    for (let found = pattern.exec(text); found; found = pattern.exec(text)) {
      const { index, 0: match } = found;
      const lineEnd = text.indexOf("\n", index);
      const end = lineEnd < 0 ? text.length : lineEnd;
      this.#add(() => {
        const start = Math.max(text.lastIndexOf("\n", index) + 1, index - shownAround);
        const shown = text.slice(start, Math.min(end, index + match.length + shownAround));
        // A slice would keep its whole file in memory for as long as the hit lives.
        return structuredClone({
          path,
          line: text.slice(0, index).split("\n").length,
          text: shown,
        });
      });
      pattern.lastIndex = end + 1;
    }
  }

  #add(hit: () => SearchHit): void {
    this.total += 1;
    if (this.hits.length < checkoutLimits.searchHits) this.hits.push(hit());
  }
}
