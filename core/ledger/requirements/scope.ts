import * as z from "zod";
import { matchingFromRoot } from "../../platform/diffs/globs.ts";
import { ledgerLimits } from "../../platform/limits.ts";
import type { Envelope } from "./envelope.ts";

/** The key of a requirement that names none. It covers `repo/api` and all its kin. */
export const wholeRepository = "repo";

function segmentsOf(key: string): string[] {
  const segments = key.split(/[/\\]/).map((segment) => segment.trim());
  return segments.filter((segment) => segment !== "" && segment !== ".");
}

/** `./Repo/API/` and `repo/api/**` name what `repo/api` names. */
function canonical(key: string): string {
  return segmentsOf(
    key
      .trim()
      .normalize()
      .toLowerCase()
      .replace(/\/\*+$/, ""),
  ).join("/");
}

export const scopeKeyRule = `Each of \`scopeKeys\` is a plain name of 1 to ${ledgerLimits.scopeKeySegments} segments, with no star, ".." or control character.`;

export const scopeKey = z
  .string()
  .max(200)
  .overwrite(canonical)
  .min(1, "name a resource, such as repo/api")
  .refine(
    (key) => !/[*\p{Cc}]/u.test(key) && !segmentsOf(key).includes(".."),
    "a scope key is a plain name that covers all below it, with no `*` or `..`",
  )
  .refine(
    (key) => segmentsOf(key).length <= ledgerLimits.scopeKeySegments,
    `use at most ${ledgerLimits.scopeKeySegments} segments`,
  );

/** A hold on a path: on the whole of it, or only on something below it. */
export interface ScopeLock {
  path: string;
  whole: boolean;
}

/**
 * Two requirements overlap when they lock one path and either locks it whole. That turns a prefix
 * search into equality, which an index serves however many keys are held.
 */
export function locksOf(keys: string[]): ScopeLock[] {
  const above = keys.flatMap((key) => {
    const segments = key.split("/");
    return segments.slice(1).map((_, depth) => segments.slice(0, depth + 1).join("/"));
  });
  return [...new Set([...keys, ...above])].map((path) => ({ path, whole: keys.includes(path) }));
}

/** A folder's name, with or without its slash, covers what is in it. */
function matcher(patterns: string[]): (path: string) => boolean {
  return matchingFromRoot(patterns.map((pattern) => pattern.replace(/^\.?\/|\/$/g, "") || "**"));
}

/** Which of these paths the envelope does not let an attempt touch. */
export function pathsOutside(envelope: Envelope, paths: string[]): string[] {
  const allowed = matcher(envelope.allowedPaths);
  const excluded = matcher(envelope.excludedPaths);
  return paths.filter((path) => !allowed(path) || excluded(path));
}
