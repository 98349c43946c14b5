import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { practiceLimits } from "../../../core/platform/limits.ts";
import {
  isPracticeFile,
  readPracticeAt,
  undefinedFault,
} from "../../../core/review/practices/folder.ts";
import type { PracticeFile } from "../../../core/review/practices/markdown.ts";
import { CliError } from "../../platform/terminal.ts";

export interface LocalPractice extends PracticeFile {
  practice: string;
  path: string;
}

export const practicesFolder = join(".assay", "practices");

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
  const read = readPracticeAt(path, bytes);
  if ("fault" in read) throw new CliError(`${path}: ${read.fault}`);
  return { ...read, path };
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
    throw new CliError(`${unknown.path}: ${undefinedFault}`);
  }
}
