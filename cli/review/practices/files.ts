import { isUtf8 } from "node:buffer";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { slug } from "../../../core/platform/api/shapes.ts";
import { practiceLimits } from "../../../core/platform/limits.ts";
import { catalogueVersion } from "../../../core/review/practices/catalogue/catalogue.ts";
import { type PracticeFile, readPracticeFile } from "../../../core/review/practices/markdown.ts";
import { CliError } from "../../platform/terminal.ts";

export interface LocalPractice extends PracticeFile {
  practice: string;
  path: string;
}

export const practicesFolder = join(".assay", "practices");

const markdown = /\.(?:md|markdown)$/i;

export const isPracticeFile = (path: string): boolean =>
  markdown.test(path) && !/^(?:\.|readme\.)/i.test(basename(path));

export const slugOfFile = (path: string): string =>
  basename(path).replace(markdown, "").toLowerCase();

export function readLocalPractice(path: string): LocalPractice {
  const fault = (message: string) => new CliError(`${path}: ${message}`);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw fault("there is no such file");
  if (stats.size > practiceLimits.fileBytes) {
    throw fault(`it is past the limit of ${practiceLimits.fileBytes} bytes`);
  }
  return practiceFrom(path, readFileSync(path));
}

export function practiceFrom(path: string, bytes: Buffer): LocalPractice {
  const fault = (message: string) => new CliError(`${path}: ${message}`);
  const named = slug.safeParse(slugOfFile(path));
  if (!named.success) throw fault(`its name is its slug: ${named.error.issues[0]?.message}`);
  if (!isUtf8(bytes)) throw fault("it is not UTF-8 text; save it as UTF-8");

  const read = readPracticeFile(bytes.toString(), catalogueVersion(named.data)?.definition);
  if ("fault" in read) throw fault(read.fault);
  return { ...read, practice: named.data, path };
}

export function readPracticeFolder(folder: string): LocalPractice[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new CliError(`${folder} is not a folder.`);
  }

  const practices = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter(isPracticeFile)
    .sort()
    .map((name) => readLocalPractice(join(folder, name)));
  for (const [first, second] of Map.groupBy(practices, ({ practice }) => practice).values()) {
    if (first && second) throw new CliError(`${first.path} and ${second.path} have one slug.`);
  }
  return practices;
}

/** A file with no criteria can only switch a practice that exists. */
export function refuseUndefined(
  files: LocalPractice[],
  exists: (practice: string) => boolean,
): void {
  const unknown = files.find(({ practice, definition }) => !definition && !exists(practice));
  if (unknown) {
    throw new CliError(`${unknown.path}: no practice has this slug, and the file has no criteria`);
  }
}
