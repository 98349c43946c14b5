import { isUtf8 } from "node:buffer";
import {
  accessSync,
  chmodSync,
  constants,
  lstatSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { reviewLimits } from "../../../core/platform/limits.ts";
import { breaksSyntax } from "../../../core/platform/syntax/errors.ts";
import { cite, counted } from "../../../core/platform/wording.ts";
import { type Edit, editText } from "../../../core/review/examine/edits.ts";
import type { AdmittedProblem } from "../../../core/review/examine/observation.ts";
import { readBlobs } from "../../platform/git.ts";
import { printable } from "../../platform/terminal.ts";
import type { LocalChange } from "./change.ts";

const skips = {
  changed: "the working file no longer has those lines",
  overlaps: "it overlaps a fix that was applied",
  breaks_syntax: "with the file's other edits, it would not parse",
  missing: "the file is not in the working tree",
  link: "the path is a link, or leads through one",
  not_utf8: "the working file is not UTF-8",
  unwritable: "the file could not be written",
};
type Skip = keyof typeof skips;

export interface FixOutcome {
  practice: string;
  problem: string;
  path: string;
  /** As in the reviewed version. */
  startLine: number;
  endLine: number;
  /** Null if it was applied. */
  skipped: Skip | null;
}

type Fix = Edit & Omit<FixOutcome, "skipped">;

/** Why a path is not a plain file of the repository's own, if it is not. */
function barOn(top: string, path: string): Skip | null {
  const file = join(top, path);
  if (path.split(/[\\/]/).some((part) => part === ".." || part.toLowerCase() === ".git"))
    return "link";

  const found = lstatSync(file, { throwIfNoEntry: false });
  if (!found || found.isDirectory()) return "missing";
  return found.isFile() && realpathSync(file) === file ? null : "link";
}

/** By a rename, so that a failure leaves the file whole, and no other name of it is changed. */
function replaceFile(file: string, text: string): void {
  accessSync(file, constants.W_OK);
  const draft = join(dirname(file), `.assay-fix-${crypto.randomUUID()}`);
  try {
    writeFileSync(draft, text, { flag: "wx", mode: 0o600 });
    chmodSync(draft, lstatSync(file).mode);
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

async function fixFile(
  top: string,
  path: string,
  reviewed: string,
  fixes: Fix[],
): Promise<(Skip | null)[]> {
  const bar = barOn(top, path);
  if (bar) return fixes.map(() => bar);
  const bytes = readFileSync(join(top, path));
  if (!isUtf8(bytes)) return fixes.map(() => "not_utf8");

  const working = bytes.toString();
  const { text, skipped } = await editText(reviewed, working, fixes, (edited) =>
    breaksSyntax(path, working, edited),
  );
  if (!readFileSync(join(top, path)).equals(bytes)) return fixes.map(() => "changed");
  if (text !== working) replaceFile(join(top, path), text);
  return skipped;
}

/** Writes the problems' fixes to the working tree. Of two that overlap, the earlier problem's wins. */
export async function applyFixes(
  { folder, head }: Pick<LocalChange, "folder" | "head">,
  problems: (AdmittedProblem & { practice: string })[],
): Promise<FixOutcome[]> {
  const offered = problems.flatMap(({ practice, identity, fix, citations: [place] }): Fix[] => {
    if (fix === undefined || !place) return [];
    const { path, startLine, endLine } = place;
    return [{ practice, problem: identity, path, startLine, endLine, fix }];
  });
  const byPath = Map.groupBy(offered, ({ path }) => path);
  const limits = { each: Infinity, all: reviewLimits.diffCharacters };
  const reviewed = await readBlobs(folder, head, [...byPath.keys()], limits);

  const outcomes: FixOutcome[] = [];
  for (const [path, fixes] of byPath) {
    const before = reviewed.get(path)?.toString() ?? "";
    const skipped = await fixFile(realpathSync(folder), path, before, fixes).catch(
      (error: NodeJS.ErrnoException) => {
        if (!error.syscall) throw error;
        return fixes.map((): Skip => (error.code === "ENOTDIR" ? "missing" : "unwritable"));
      },
    );
    outcomes.push(
      ...fixes.map(({ fix: _fix, ...named }, index) => ({
        ...named,
        skipped: skipped[index] ?? null,
      })),
    );
  }
  return outcomes;
}

export function fixesText(outcomes: FixOutcome[], staged: boolean): string {
  if (outcomes.length === 0) return "No problem has a fix to apply.";

  const applied = outcomes.filter(({ skipped }) => !skipped).length;
  const lines = outcomes.map((outcome) => {
    const named = `${printable(cite(outcome)).replaceAll("\n", " ")} (${outcome.practice})`;
    return outcome.skipped ? `  Skipped ${named}: ${skips[outcome.skipped]}.` : `  Fixed ${named}`;
  });
  const next =
    applied === 0 ? "" : ` Read the edits with git diff, then ${staged ? "stage" : "commit"} them.`;
  return [
    `Applied ${applied} of ${counted(outcomes.length, "fix", "fixes")}.${next}`,
    ...lines,
  ].join("\n");
}
