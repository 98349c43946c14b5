import * as z from "zod";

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
