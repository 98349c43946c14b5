import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { digestOf } from "../../core/platform/digest.ts";
import manifest from "../../package.json" with { type: "json" };

const charactersKept = 4_000_000;

/** A folder that is this checkout's alone, and outlives a proof. */
export function cacheOf(checkout: string): string {
  const caches = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  const folder = join(caches, "assay", "prove", digestOf(checkout).slice(-16));
  mkdirSync(folder, { recursive: true });
  return folder;
}

/** Results of earlier proofs. A key names everything that its result rests on. */
export class Memory {
  readonly #file: string;
  /** The least lately used come first. */
  readonly #results: Map<string, string>;

  constructor(cache: string, { forget = false } = {}) {
    this.#file = join(cache, `results-${manifest.version}.json`);
    try {
      this.#results = new Map(forget ? [] : JSON.parse(readFileSync(this.#file, "utf8")));
    } catch {
      this.#results = new Map();
    }
  }

  recall<Result>(key: unknown): Result | undefined {
    const stored = this.#results.get(digestOf(key));
    const result = stored && JSON.parse(stored);
    if (stored) this.keep(key, result);
    return result;
  }

  keep(key: unknown, result: unknown): void {
    const digest = digestOf(key);
    this.#results.delete(digest);
    this.#results.set(digest, JSON.stringify(result));
  }

  save(): void {
    let size = 0;
    const kept = [...this.#results].reverse().filter(([key, stored]) => {
      size += key.length + stored.length;
      return size <= charactersKept;
    });
    const draft = `${this.#file}.${crypto.randomUUID()}`;
    writeFileSync(draft, JSON.stringify(kept.reverse()));
    renameSync(draft, this.#file);
  }
}
