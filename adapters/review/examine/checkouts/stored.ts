import { matchingPaths } from "../../../../core/platform/diffs/paths.ts";
import {
  type Checkout,
  HitList,
  type SearchQuery,
  type SearchResult,
} from "../../../../core/review/examine/checkouts/checkout.ts";
import {
  type CheckoutFile,
  hidesText,
  type Manifest,
} from "../../../../core/review/examine/checkouts/manifest.ts";
import type { Passage } from "../../../../core/review/examine/sources/sources.ts";
import type { Env } from "../../../platform/bindings.ts";
import { type BlobAddress, blobKey, getBlob } from "../../../platform/blobs.ts";

const packsKept = 2;

/** A checkout in R2. It holds a few packs at a time, whatever the size of the repository. */
export class StoredCheckout implements Checkout {
  readonly manifest: Manifest;
  readonly #env: Env;
  readonly #address: BlobAddress;
  readonly #byPath: Map<string, CheckoutFile>;
  readonly #recent = new Map<number, Promise<Passage[]>>();

  constructor(env: Env, address: BlobAddress, manifest: Manifest) {
    this.manifest = manifest;
    this.#env = env;
    this.#address = address;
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

  /** How many files that a person may have written cannot be read. */
  unreadCount(files = this.manifest.files): number {
    return files.filter(hidesText).length + this.manifest.leftOut.length;
  }

  #matching(glob: string | undefined): CheckoutFile[] {
    const matches = glob === undefined ? () => true : matchingPaths([glob]);
    return this.manifest.files.filter(
      ({ path, skipped }) => skipped !== "ignored" && matches(path),
    );
  }

  async #load(index: number): Promise<Passage[]> {
    const digest = this.manifest.packs[index] ?? "";
    const pack = await getBlob(this.#env, { ...this.#address, digest });
    if (pack) return pack.json();

    // Retention took a pack. Without its manifest, the next run fetches the checkout afresh.
    await this.#env.BLOBS.delete(blobKey(this.#address));
    throw new Error("part of the checkout has expired");
  }
}
