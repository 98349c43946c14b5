import {
  type CheckoutEntry,
  packFiles,
  StoredCheckout,
} from "../../../adapters/review/examine/checkouts/stored.ts";
import { isAttributesFile } from "../../../core/platform/diffs/attributes.ts";
import { ledgersAbove, matchingPaths } from "../../../core/platform/diffs/paths.ts";
import { checkoutLimits } from "../../../core/platform/limits.ts";
import type {
  OpenCheckout,
  SearchQuery,
  SearchResult,
} from "../../../core/review/examine/checkouts/checkout.ts";
import { takeFile } from "../../../core/review/examine/checkouts/manifest.ts";
import type { Passage } from "../../../core/review/examine/sources/sources.ts";
import { contentsOf, treeOf } from "../../platform/git.ts";

type Tree = Awaited<ReturnType<typeof treeOf>>;

const bytesPerRead = 8 * 1024 * 1024;

async function* entriesOf(folder: string, files: Tree): AsyncGenerator<CheckoutEntry> {
  let total = 0;
  const hasBytes = ({ link, size }: Tree[number]) => !link && size <= checkoutLimits.fileBytes;
  const batches = Map.groupBy(files, (file) => {
    total += hasBytes(file) ? file.size : 0;
    return Math.floor(total / bytesPerRead);
  });
  for (const batch of batches.values()) {
    const contents = await contentsOf(folder, batch.filter(hasBytes));
    for (const { path, link } of batch) {
      yield { path, bytes: contents.get(path) ?? (link ? "link" : "too_large") };
    }
  }
}

/** A tree, read from git as it is asked for. Only a search reads all of it, and then once. */
class GitCheckout implements OpenCheckout {
  readonly #folder: string;
  readonly #files: Tree;
  #whole: Promise<StoredCheckout> | undefined;

  constructor(folder: string, files: Tree) {
    this.#folder = folder;
    this.#files = files;
  }

  async readFile(path: string): Promise<string | null> {
    if (this.#whole) return (await this.#whole).readFile(path);

    const named = this.#files.filter((file) => file.path === path);
    const [entry] = await Array.fromAsync(entriesOf(this.#folder, named));
    const taken = entry && takeFile(path, entry.bytes);
    return taken?.file.unread === "empty" ? "" : (taken?.text?.text ?? null);
  }

  async listFiles(glob?: string): Promise<string[]> {
    const paths = this.#files.map(({ path }) => path);
    return glob === undefined ? paths : paths.filter(matchingPaths([glob]));
  }

  async search(query: SearchQuery): Promise<SearchResult> {
    return (await this.#readAll()).search(query);
  }

  async unreadCount(): Promise<number> {
    return (await this.#readAll()).unreadCount();
  }

  /** Reads only these files, and those that tell whether they are generated. */
  async *written(paths: string[]): AsyncGenerator<Passage> {
    if (paths.length === 0) return;
    const wanted = new Set([...paths, ...paths.flatMap(ledgersAbove)]);
    const needed = this.#files.filter(({ path }) => wanted.has(path) || isAttributesFile(path));
    yield* (await (this.#whole ?? this.#read(needed))).written(paths);
  }

  #readAll(): Promise<StoredCheckout> {
    this.#whole ??= this.#read(this.#files);
    return this.#whole;
  }

  async #read(files: Tree): Promise<StoredCheckout> {
    const packs: Passage[][] = [];
    const manifest = await packFiles<never>(entriesOf(this.#folder, files), async (pack) =>
      String(packs.push(pack) - 1),
    );
    // `export-ignore` keeps files out of an archive, and none out of a tree.
    return new StoredCheckout(
      { ...manifest, leftOut: [] },
      async (name) => packs[Number(name)] ?? [],
    );
  }
}

/** Null if the tree is past the limits on a checkout. */
export async function openTree(
  folder: string,
  tree: string,
  ignored: string[],
): Promise<OpenCheckout | null> {
  const files = await treeOf(folder, tree);
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  if (files.length > checkoutLimits.files || bytes > checkoutLimits.unpackedBytes) return null;

  const isIgnored = matchingPaths(ignored);
  return new GitCheckout(
    folder,
    files.filter(({ path }) => !isIgnored(path)),
  );
}
