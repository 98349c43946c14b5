import { attributesIn } from "../../../platform/diffs/attributes.ts";
import { isDeclaredGenerated } from "../../../platform/diffs/authorship.ts";
import type { SkipReason } from "../../../platform/diffs/diff.ts";
import {
  hasBinaryName,
  headerLines,
  isLockfile,
  matchingPaths,
  readsAsGenerated,
  whyNoText,
} from "../../../platform/diffs/paths.ts";
import { pointerReason } from "../../../platform/diffs/stand-ins.ts";
import { sha256 } from "../../../platform/digest.ts";
import { isShortfall, type UnexaminedReason } from "../admission/reasons.ts";
import { passage } from "../sources/passages.ts";
import type { Passage } from "../sources/sources.ts";

export interface CheckoutFile {
  path: string;
  /** The index of the pack that holds its text, and a digest of that text. */
  pack?: number;
  digest?: string;
  characters?: number;
  skipped?: SkipReason;
  /** Why it has no text. */
  unread?: UnexaminedReason;
}

/** A checkout is a list of files, and packs of their masked text that are each small enough to load. */
export interface Manifest {
  /** Digests of blobs that each hold a JSON list of passages. */
  packs: string[];
  files: CheckoutFile[];
  /** Patterns that `export-ignore` kept out of the archive. */
  leftOut: string[];
}

function skipOf(path: string, opening: string[]): SkipReason | undefined {
  if (isLockfile(path)) return "lockfile";
  return readsAsGenerated(path, opening) ? "generated" : undefined;
}

/** `attributes` holds the text of the checkout's `.gitattributes` files, which overrule a header. */
export function asDeclared(
  files: CheckoutFile[],
  attributes: ReadonlyMap<string, string>,
): CheckoutFile[] {
  const paths = new Set(files.map(({ path }) => path));
  const commit = { attributesOf: attributesIn(attributes), has: (path: string) => paths.has(path) };
  return files.map((file) => {
    if (file.skipped === "lockfile") return file;
    const generated = isDeclaredGenerated(file.path, file.skipped === "generated", commit);
    return { ...file, skipped: generated ? "generated" : undefined };
  });
}

function unreadFile(path: string, reason: UnexaminedReason): CheckoutFile {
  const unread = reason === "too_large" && hasBinaryName(path) ? "binary" : reason;
  return { path, unread, skipped: skipOf(path, []) };
}

export function takeFile(
  path: string,
  bytes: Uint8Array | UnexaminedReason,
): { file: CheckoutFile; text?: Passage } {
  if (typeof bytes === "string") return { file: unreadFile(path, bytes) };
  const unread = whyNoText(path, bytes);
  if (unread) return { file: unreadFile(path, unread) };

  const text = passage(path, new TextDecoder().decode(bytes));
  const skipped = skipOf(path, text.text.split("\n", headerLines));
  const pointer = text.text.length < 1024 && pointerReason(path, text.text.trimEnd().split("\n"));
  if (pointer) return { file: unreadFile(path, pointer) };

  const digest = sha256(text.text).slice(0, 32);
  return { file: { path, digest, characters: text.text.length, skipped }, text };
}

export function exportIgnored({ path, text }: Passage): string[] {
  const folder = /^(.*\/)?\.gitattributes$/.exec(path);
  if (!folder) return [];
  const rules = text.matchAll(/^[ \t]*([^\s#]+)(?=[ \t]).*[ \t]export-ignore\b/gm);
  return [...rules].map(([, pattern]) => `${folder[1] ?? ""}${pattern}`);
}

/** Whether a search would miss text that a person wrote. */
export function hidesText({ unread, skipped }: CheckoutFile): boolean {
  return unread !== undefined && isShortfall(unread) && !skipped;
}

/** Ignored files stay in the list, with no text to read. */
export function ignoring(manifest: Manifest, globs: string[]): Manifest {
  const ignored = matchingPaths(globs);
  const files = manifest.files.map(
    (file): CheckoutFile => (ignored(file.path) ? { path: file.path, skipped: "ignored" } : file),
  );
  return { ...manifest, files };
}
