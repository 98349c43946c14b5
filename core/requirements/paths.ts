import { matchingFromRoot } from "../diffs/globs.ts";
import type { Envelope } from "./envelope.ts";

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
