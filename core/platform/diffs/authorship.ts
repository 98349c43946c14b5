import {
  type AttributesOf,
  attributesFilesAbove,
  attributesIn,
  isAttributesFile,
} from "./attributes.ts";
import type { Diff, DiffFile, Exemption, SkipReason } from "./diff.ts";
import { headerLines, isLockfile, ledgersAbove, type PathTest, readsAsGenerated } from "./paths.ts";

// Which files a tool or another project wrote. A change has no say in this, except to be read more.

/** What one commit says of who wrote its files. */
export interface Declarations {
  attributesOf: AttributesOf;
  /** Whether the commit has this file. Only a package manager's ledgers are asked about. */
  has: PathTest;
}

export function declarationsIn(files: ReadonlyMap<string, string>): Declarations {
  return { attributesOf: attributesIn(files), has: (path) => files.has(path) };
}

/** `byText` is whether the file, in that commit, reads as generated. */
export function isDeclaredGenerated(path: string, byText: boolean, commit: Declarations): boolean {
  const { generated, vendored } = commit.attributesOf(path);
  if (generated || vendored) return true;
  if (generated === false || vendored === false) return false;
  return byText || ledgersAbove(path).some(commit.has);
}

/** The files of the base that may speak of these, those that matter most first. */
export function declarationsToRead(files: DiffFile[], known: Declarations): string[] {
  const judged = files.filter(({ skipped }) => skipped === null || skipped === "generated");
  const paths = (some: DiffFile[]): string[] =>
    some.flatMap(({ path, oldPath }) => [path, oldPath]);
  const likely = paths(
    judged.filter(({ path, skipped }) => skipped || isDeclaredGenerated(path, false, known)),
  );
  const shallowFirst = (some: string[]): string[] =>
    [...new Set(some.flatMap(attributesFilesAbove))].sort((a, b) => a.length - b.length);
  return [
    ...new Set([
      ...shallowFirst(likely),
      ...likely.flatMap(ledgersAbove),
      ...shallowFirst(paths(judged)),
    ]),
  ];
}

function openingsOf({ hunks, text }: DiffFile): Record<"base" | "head", string[]> {
  const head = text?.split("\n", headerLines) ?? [];
  const lines = hunks[0]?.lines ?? [];
  const side = (numbers: "oldLine" | "newLine"): string[] =>
    lines.filter((line) => (line[numbers] ?? Infinity) <= headerLines).map((line) => line.text);

  const above = (lines.find(({ oldLine }) => oldLine !== null)?.oldLine ?? 1) - 1;
  return {
    base: [...head.slice(0, above), ...side("oldLine")],
    head: text ? head : side("newLine"),
  };
}

function skipOf(
  file: DiffFile,
  base: Declarations,
  head: Declarations,
): { skipped: SkipReason | null; overruled?: boolean } {
  const { path, oldPath, status } = file;
  if (isLockfile(path) && isLockfile(oldPath)) return { skipped: "lockfile" };

  const opening = openingsOf(file);
  const atHead = isDeclaredGenerated(path, readsAsGenerated(path, opening.head), head);
  const atBase = [path, oldPath].every((name) =>
    isDeclaredGenerated(name, readsAsGenerated(name, opening.base), base),
  );
  if (atBase && (atHead || status === "removed")) return { skipped: "generated" };
  return { skipped: null, overruled: atHead && status !== "removed" };
}

/** Decides `skipped`, which until now was a guess from names. `base` holds that commit's files. */
export function withAuthorship(
  diff: Diff,
  baseFiles: ReadonlyMap<string, string>,
  alwaysRead: PathTest,
): Diff {
  const headFiles = new Map(baseFiles);
  for (const { path, oldPath, status, text, hunks } of diff.files) {
    if (status === "renamed") headFiles.delete(oldPath);
    if (status === "removed") headFiles.delete(path);
    else if (isAttributesFile(path) && hunks.length > 0) headFiles.set(path, text ?? "");
  }
  const base = declarationsIn(baseFiles);
  const head = declarationsIn(headFiles);
  const editsAttributes = diff.files.some(({ path }) => isAttributesFile(path));

  const files = diff.files.map((file): DiffFile => {
    const { path, hunks } = file;
    if (file.skipped === "ignored") return file;
    const { skipped, overruled } = alwaysRead(path)
      ? { skipped: null, overruled: false }
      : skipOf(file, base, head);

    const claims: Exemption["claim"][] = overruled && hunks.length > 0 ? ["generated"] : [];
    const hides = ({ attributesOf }: Declarations): boolean => attributesOf(path).diff === false;
    if (editsAttributes && hunks.length > 0 && hides(head) && !hides(base)) claims.push("no_diff");
    const exemptions = claims.map((claim) => ({ path, line: 0, claim, honoured: false }));
    return { ...file, skipped, ...(claims.length > 0 && { exemptions }) };
  });
  return { ...diff, files };
}
