import { addedLines, type DiffFile, type DiffLine } from "../../../../core/platform/diffs/diff.ts";
import { contextLimits } from "../../../../core/platform/limits.ts";
import { outlining } from "../../../../core/platform/syntax/outline.ts";
import type { OpenCheckout } from "../../../../core/review/examine/checkouts/checkout.ts";
import type { Focus, Studied } from "../../../../core/review/examine/context/focus.ts";
import { type Lead, leadsIn } from "../../../../core/review/examine/context/leads.ts";
import { rowsOf } from "../../../../core/review/examine/context/page.ts";
import { Shortlist, worthScanning } from "../../../../core/review/examine/context/shortlist.ts";
import {
  withWholeFiles,
  worthHavingWhole,
} from "../../../../core/review/examine/sources/whole-files.ts";
import { giveWay, paced } from "../../../platform/room.ts";

/** A row costs memory however short its line is. */
const charactersPerRow = 16;
const scannedPerStep = 256 * 1024;

/** Reads files until its allowance is spent. */
class Reading {
  #left: number = contextLimits.parsedCharacters;

  /** Null if the file is too large, or there is no allowance left for it. */
  async study(file: Pick<DiffFile, "path" | "hunks" | "text">): Promise<Studied | null> {
    const { path, text } = file;
    if (typeof text !== "string" || !this.#affords(text)) return null;

    const rows = rowsOf(file);
    const outline = await paced(await outlining(path, text));
    return { path, rows, outline, before: await this.#before(path, rows) };
  }

  async #before(path: string, rows: DiffLine[]): Promise<Studied["before"]> {
    if (!rows.some(({ kind }) => kind === "removed")) return undefined;
    const text = rows.flatMap(({ kind, text }) => (kind === "added" ? [] : text)).join("\n");
    return this.#affords(text)
      ? (await paced(await outlining(path, text)))?.declarations
      : undefined;
  }

  #affords(text: string): boolean {
    if (text.length > contextLimits.fileCharacters) return false;
    const cost = text.length + text.split("\n").length * charactersPerRow;
    if (cost > this.#left) return false;
    this.#left -= cost;
    return true;
  }
}

/** A file that was added or removed is all in its patch. */
function textOf(file: DiffFile): DiffFile["text"] {
  if (file.text || (file.status !== "added" && file.status !== "removed")) return file.text;
  return addedLines(file)
    .map(({ text }) => `${text}\n`)
    .join("");
}

export async function studyChanged(files: DiffFile[]): Promise<Studied[]> {
  const reading = new Reading();
  const studied: Studied[] = [];
  const read = files.filter(({ skipped, unread }) => !skipped && !unread);
  for (const file of read.slice(0, contextLimits.changedFiles)) {
    const each = await reading.study({ ...file, text: textOf(file) });
    if (each) studied.push(each);
  }
  return studied;
}

export async function leadsAmong(focuses: Focus[]): Promise<Lead[]> {
  const leads: Lead[][] = [];
  for (const file of focuses) {
    leads.push(leadsIn(file, focuses));
    await giveWay();
  }
  return leads.flat();
}

/** The first of these files have the allowance, in whatever order they are stored. */
export async function* studyUnchanged(
  checkout: OpenCheckout,
  paths: string[],
): AsyncGenerator<Studied> {
  const texts = new Map<string, string>();
  for await (const { path, text } of checkout.written(paths)) {
    texts.set(path, text);
    let held = 0;
    for (const each of paths) {
      held += texts.get(each)?.length ?? 0;
      if (held > contextLimits.parsedCharacters) texts.delete(each);
    }
  }

  const reading = new Reading();
  for (const path of paths) {
    const file = await reading.study({ path, hunks: [], text: texts.get(path) });
    if (file) yield file;
  }
}

/** Searches the checkout for the focuses' names, and parses the likeliest files. */
export async function leadsInCheckout(checkout: OpenCheckout, focuses: Focus[]): Promise<Lead[]> {
  const shortlist = new Shortlist(focuses);
  let scanned = 0;
  for await (const file of checkout.written(worthScanning(await checkout.listFiles(), focuses))) {
    shortlist.take(file);
    const steps = Math.floor(scanned / scannedPerStep);
    scanned += file.text.length;
    if (scanned > contextLimits.scannedCharacters) break;
    if (Math.floor(scanned / scannedPerStep) > steps) await giveWay();
  }

  const leads: Lead[][] = [];
  for await (const file of studyUnchanged(checkout, shortlist.paths())) {
    leads.push(leadsIn(file, focuses));
    // The leads keep their file, and these are most of its memory.
    file.outline?.references.clear();
    await giveWay();
  }
  return leads.flat();
}

/** A forge is asked for only so many files whole. The checkout has the others. */
export async function withTexts(
  files: DiffFile[],
  opening: Promise<OpenCheckout | null>,
): Promise<DiffFile[]> {
  const lacking = files.filter(({ text }) => !text).slice(0, contextLimits.changedFiles);
  const checkout =
    worthHavingWhole({ files: lacking, listedAll: true }).length > 0 && (await opening);
  if (!checkout) return files;

  const { files: read } = await withWholeFiles(
    { files: lacking, listedAll: true },
    async (path) => {
      const text = await checkout.readFile(path);
      return text === null ? null : { path, text, credentials: [] };
    },
  );
  return files.map((file) => read[lacking.indexOf(file)] ?? file);
}
