import { isUtf8 } from "node:buffer";
import { skipReason } from "../../../core/platform/diffs/paths.ts";
import { cite } from "../../../core/platform/wording.ts";
import type { Break } from "../../../core/proof/breaks/break.ts";
import { wire } from "../../../core/proof/breaks/wire.ts";
import { roleOf } from "../../../core/proof/files.ts";
import type { Changed } from "../change.ts";
import { languageOf } from "../packages.ts";
import type { Copy } from "../scratch.ts";
import type { Rewirable, Suite } from "./suite.ts";

/** A changed file of code, with its points. */
export interface Target extends Rewirable {
  plain: string;
  file: Changed;
}

export const commentOrBlank = /^\s*(?:$|\/\/|\/\*|\* |# |-- )/;

/** Where there is no parser, the only break is to take a hunk back. */
async function hunksUndone(suite: Suite, file: Changed, plain: string, firstId: number) {
  const old = (await suite.text("base", file.oldPath)).split(/(?<=\n)/);
  const lines = plain.split(/(?<=\n)/);
  const offsetOf = (line: number): number => lines.slice(0, line - 1).join("").length;

  let grown = 0;
  return file.hunks.flatMap((hunk, index): Break[] => {
    const added = hunk.lines.flatMap(({ newLine }) => newLine ?? []);
    const removed = hunk.lines.flatMap(({ oldLine }) => oldLine ?? []);
    const line = added[0] ?? (removed[0] ?? 1) + grown;
    grown += added.length - removed.length;
    if (hunk.lines.every(({ text }) => commentOrBlank.test(text))) return [];

    const replacement = removed.map((number) => old[number - 1]).join("");
    const [start, end] = [offsetOf(line), offsetOf(line + added.length)];
    const { path } = file;
    return [{ id: firstId + index, path, line, start, end, replacement, operator: "hunk undone" }];
  });
}

async function targetOf(
  suite: Suite,
  file: Changed,
  bytes: Buffer,
  firstId: number,
): Promise<Target | string> {
  const { path, lines, status, unread } = file;
  const plain = bytes.toString();
  if (unread === "too_large") return "Its change is too large to read.";
  if (!isUtf8(bytes)) return "It is not UTF-8 text.";
  if (skipReason(path, plain.split("\n", 5))) return "It is generated.";

  if (!languageOf(path)) {
    if (!suite.tool.blind || status === "added") return "No breaks are made in this kind of file.";
    const breaks = await hunksUndone(suite, file, plain, firstId);
    return { path, language: "javascript", text: plain, watches: [], breaks, plain, file };
  }
  const wired = await wire(path, plain, lines, { firstId });
  const rewire = async (without: ReadonlySet<number>): Promise<string> => {
    const again = await wire(path, plain, lines, { firstId, without });
    return "text" in again ? again.text : plain;
  };
  if (!("breaks" in wired)) return `It cannot be broken: ${wired.reason}.`;
  for (const { line, endLine, reason } of wired.unwired ?? [])
    suite.leave(cite({ path, startLine: line, endLine }), `It cannot be broken: ${reason}.`);
  return { ...wired, text: suite.tool.blind ? plain : wired.text, plain, file, rewire };
}

/** Writes every break of the changed code into the copy, off. */
export async function wireCopy(suite: Suite, copy: Copy): Promise<Target[]> {
  const targets: Target[] = [];
  let firstId = 1;
  for (const file of suite.files) {
    const bytes = roleOf(file.path) === "code" && copy.bytes(file.path);
    if (!bytes || (file.hunks.length === 0 && file.unread !== "too_large")) continue;

    const target = await targetOf(suite, file, bytes, firstId);
    const points = typeof target === "string" ? [] : [...target.watches, ...target.breaks];
    if (typeof target === "string") suite.leave(file.path, target);
    else if (points.length === 0) suite.leave(file.path, "Its change holds nothing to break.");
    else {
      copy.write(file.path, target.text);
      targets.push(target);
      firstId = points.reduce((last, { id }) => Math.max(last, id), 0) + 1;
    }
  }
  return targets;
}

/** The lines that a break touches, each way, on one line. */
export function diffOf({ plain }: Pick<Target, "plain">, { start, end, replacement }: Break) {
  const from = plain.slice(0, start).lastIndexOf("\n") + 1;
  const stop = plain.indexOf("\n", Math.max(start, end - 1));
  const to = stop < 0 ? plain.length : stop;
  const joined = (text: string): string =>
    text
      .split("\n")
      .map((line) => line.trim())
      .join(" ")
      .trim();
  return {
    before: joined(plain.slice(from, to)),
    after: joined(plain.slice(from, start) + replacement + plain.slice(end, to)),
  };
}
