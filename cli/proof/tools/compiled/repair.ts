import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { switchNames, type Wired } from "../../../../core/proof/breaks/break.ts";
import type { Site } from "../tool.ts";

export interface CompileError {
  /** From the repository's root. */
  path: string;
  line: number;
  /** From 1. */
  column: number;
}

/** Builds that take out only the likeliest points, before whole files go. */
const carefulBuilds = 5;

/** The points most likely to have caused an error, among those still in the file. */
function suspects(file: Wired, text: string, error: CompileError, gone: Set<number>): number[] {
  const breaks = file.breaks.filter(({ id }) => !gone.has(id));
  const watches = file.watches.filter(({ id }) => !gone.has(id));
  const line = text.split("\n")[error.line - 1] ?? "";

  const calls = breaks
    .map(({ id }) => ({ id, at: line.indexOf(`${switchNames[file.language]}(${id})`) }))
    .filter(({ at }) => at >= 0)
    .sort((one, other) => one.at - other.at);
  const call = calls.findLast(({ at }) => at < error.column) ?? calls[0];
  if (call) return [call.id];

  // A missing return or a variable with no value is reported some lines after its cause.
  const distance = (point: { line: number }): number =>
    point.line <= error.line ? error.line - point.line : point.line - error.line + 0.5;
  const points = breaks.length > 0 ? breaks : watches;
  const least = Math.min(...points.map(distance));
  return points.filter((point) => distance(point) === least).map(({ id }) => id);
}

/**
 * Compiles the wired files, taking out the points that the compiler refuses. An error that is left
 * at the end is in the project's own code. `finished` adds what the tool needs to a file's text.
 */
export async function compileWired(
  site: Site,
  files: Wired[],
  compile: () => Promise<CompileError[]>,
  finished: (path: string, text: string) => string = (_, text) => text,
): Promise<Set<number>> {
  const gone = new Set<number>();
  for (let build = 1; ; build++) {
    const errors = await compile();
    if (build === carefulBuilds + 3) break;
    const before = gone.size;

    for (const file of files) {
      const own = errors.filter((error) => error.path === file.path);
      if (own.length === 0) continue;

      const place = join(site.root, file.path);
      const text = readFileSync(place, "utf8");
      const breaks = file.breaks.filter(({ id }) => !gone.has(id));
      const ids =
        build <= carefulBuilds
          ? own.flatMap((error) => suspects(file, text, error, gone))
          : (breaks.length > 0 ? breaks : file.watches).map(({ id }) => id);
      for (const id of ids) gone.add(id);
      writeFileSync(place, finished(file.path, await site.rewire(file.path, gone)));
    }
    if (gone.size === before) break;
  }
  return gone;
}
