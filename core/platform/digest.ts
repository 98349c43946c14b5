import { createHash } from "node:crypto";

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

/** JSON with sorted keys, so that equal values give equal bytes. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, member: unknown) => {
    if (typeof member !== "object" || member === null || Array.isArray(member)) return member;
    return Object.fromEntries(Object.entries(member).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}

export function digestOf(value: unknown): string {
  return sha256(canonicalJson(value));
}

/** Enough of a digest to notice a change, where a collision would gain nobody anything. */
export function shortDigest(digest: string): string {
  return digest.slice(0, 16);
}

/** Either may have been shortened. */
export function sameDigest(a: string | null | undefined, b: string | null | undefined): boolean {
  return shortDigest(a ?? "") === shortDigest(b ?? "");
}

/** An id that whoever knows its parts can work out, with no lookup. */
export function derivedId(prefix: string, ...parts: (string | number | null)[]): string {
  return `${prefix}_${sha256(JSON.stringify(parts)).slice(0, 26)}`;
}
