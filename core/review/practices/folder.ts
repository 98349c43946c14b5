import { isUtf8 } from "node:buffer";
import { slug } from "../../platform/api/shapes.ts";
import { catalogueVersion } from "./catalogue/catalogue.ts";
import { type PracticeFile, readPracticeFile } from "./markdown.ts";

/** Where a repository keeps its practices, as git names it. */
export const practicesPath = ".assay/practices";

const markdown = /\.(?:md|markdown)$/i;

const nameOf = (path: string): string => path.split(/[/\\]/).at(-1) ?? "";

export const isPracticeFile = (path: string): boolean =>
  markdown.test(path) && !/^(?:\.|readme\.)/i.test(nameOf(path));

export const slugOfFile = (path: string): string =>
  nameOf(path).replace(markdown, "").toLowerCase();

export const undefinedFault = "no practice has this slug, and the file has no criteria";

export function readPracticeAt(
  path: string,
  bytes: Uint8Array,
): (PracticeFile & { practice: string }) | { fault: string } {
  const named = slug.safeParse(slugOfFile(path));
  if (!named.success) return { fault: `its name is its slug: ${named.error.issues[0]?.message}` };
  if (!isUtf8(bytes)) return { fault: "it is not UTF-8 text; save it as UTF-8" };

  const text = new TextDecoder().decode(bytes);
  const read = readPracticeFile(text, catalogueVersion(named.data)?.definition);
  return "fault" in read ? read : { ...read, practice: named.data };
}
