import { isAttributesFile } from "../../../../core/platform/diffs/attributes.ts";
import { matchingPaths } from "../../../../core/platform/diffs/paths.ts";
import { contextLimits } from "../../../../core/platform/limits.ts";
import {
  HitList,
  type OpenCheckout,
  type SearchQuery,
  type SearchResult,
} from "../../../../core/review/examine/checkouts/checkout.ts";
import {
  asDeclared,
  type CheckoutFile,
  exportIgnored,
  hidesText,
  type Manifest,
  takeFile,
} from "../../../../core/review/examine/checkouts/manifest.ts";
import type { Passage } from "../../../../core/review/examine/sources/sources.ts";
import { giveWay } from "../../../platform/room.ts";

const packsKept = 2;
const packCharacters = 1024 * 1024;
const attributeFilesAtMost = 200;
const attributeCharacters = 32 * 1024;
const filesPerStep = 200;

export interface CheckoutEntry {
  path: string;
  bytes: Uint8Array | "link" | "too_large";
}

/** Gathers files into packs of masked text, and lists them. `store` keeps a pack and names it. */
export async function packFiles<Failure extends { failed: string } = never>(
  entries: AsyncIterable<CheckoutEntry | Failure>,
  store: (pack: Passage[]) => Promise<string>,
): Promise<Manifest | Failure> {
  const manifest: Manifest = { packs: [], files: [], leftOut: [] };
  let pack: Passage[] = [];
  let size = 0;
  const attributes = new Map<string, string>();
  const storePack = async (): Promise<void> => {
    manifest.packs.push(await store(pack));
    [pack, size] = [[], 0];
  };

  for await (const entry of entries) {
    if ("failed" in entry) return entry;

    const { path, bytes } = entry;
    // A small download can inflate to hundreds of files with no wait between them.
    if (manifest.files.length % filesPerStep === 0) await giveWay();
    const { file, text } = takeFile(path, bytes);
    manifest.files.push(text ? { ...file, pack: manifest.packs.length } : file);
    if (!text) continue;

    manifest.leftOut.push(...exportIgnored(text));
    if (
      isAttributesFile(path) &&
      attributes.size < attributeFilesAtMost &&
      text.text.length <= attributeCharacters
    ) {
      attributes.set(path, text.text);
    }
    pack.push(text);
    size += text.text.length;
    if (size >= packCharacters) await storePack();
  }
  if (pack.length > 0) await storePack();
  return { ...manifest, files: asDeclared(manifest.files, attributes) };
}

/** A checkout in packs. It holds a few packs at a time, whatever the size of the repository. */
export class StoredCheckout implements OpenCheckout {
  readonly manifest: Manifest;
  readonly #load: (index: number) => Promise<Passage[]>;
  readonly #byPath: Map<string, CheckoutFile>;
  readonly #recent = new Map<number, Promise<Passage[]>>();

  constructor(manifest: Manifest, loadPack: (name: string) => Promise<Passage[]>) {
    this.manifest = manifest;
    this.#load = (index) => loadPack(manifest.packs[index] ?? "");
    this.#byPath = new Map(manifest.files.map((file) => [file.path, file]));
  }

  async readPassage(path: string): Promise<Passage | null> {
    const index = this.#byPath.get(path)?.pack;
    if (index === undefined) return null;

    const pack = this.#recent.get(index) ?? this.#load(index);
    this.#recent.set(index, pack);
    const [oldest] = this.#recent.keys();
    if (oldest !== undefined && this.#recent.size > packsKept) this.#recent.delete(oldest);
    return (await pack).find((file) => file.path === path) ?? null;
  }

  /** Reading files in this order loads each pack once. */
  inPackOrder<File extends { path: string }>(files: File[]): File[] {
    const packOf = ({ path }: File): number => this.#byPath.get(path)?.pack ?? 0;
    return files.toSorted((a, b) => packOf(a) - packOf(b));
  }

  async readFile(path: string): Promise<string | null> {
    if (this.#byPath.get(path)?.unread === "empty") return "";
    return (await this.readPassage(path))?.text ?? null;
  }

  async listFiles(glob?: string): Promise<string[]> {
    return this.#matching(glob).map(({ path }) => path);
  }

  async search(query: SearchQuery): Promise<SearchResult> {
    const files = this.#matching(query.glob);
    const paths = new Set(files.map(({ path }) => path));
    const list = new HitList(query.text);
    for (const path of paths) list.takePath(path);

    for (const index of new Set(files.flatMap(({ pack }) => pack ?? []))) {
      for (const file of await this.#load(index)) if (paths.has(file.path)) list.takeFile(file);
    }
    return { query, hits: list.hits, total: list.total, unsearched: this.unreadCount(files) };
  }

  async *written(paths: string[]): AsyncGenerator<Passage> {
    const wanted = new Set(paths);
    const files = this.manifest.files.filter(
      ({ path, skipped, characters = Infinity }) =>
        wanted.has(path) && !skipped && characters <= contextLimits.fileCharacters,
    );
    for (const [index = 0, inPack] of Map.groupBy(files, ({ pack }) => pack)) {
      const own = new Set(inPack.map(({ path }) => path));
      yield* (await this.#load(index)).filter(({ path }) => own.has(path));
    }
  }

  unreadCount(files = this.manifest.files): number {
    return files.filter(hidesText).length + this.manifest.leftOut.length;
  }

  #matching(glob: string | undefined): CheckoutFile[] {
    const matches = glob === undefined ? () => true : matchingPaths([glob]);
    return this.manifest.files.filter(
      ({ path, skipped }) => skipped !== "ignored" && matches(path),
    );
  }
}
