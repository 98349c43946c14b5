import * as z from "zod";
import { sha256 } from "../digest.ts";
import type { CredentialMark } from "../masking/masking.ts";

export interface DiffLine {
  kind: "added" | "removed" | "context";
  /** Without the sign or the line ending, and with credentials masked. */
  text: string;
  oldLine: number | null;
  newLine: number | null;
  credential?: CredentialMark;
}

export interface Hunk {
  lines: DiffLine[];
}

export type FileStatus = "added" | "modified" | "removed" | "renamed" | "copied";

/** Why a file's lines are missing. `empty` and `binary` files have none to miss. */
export type UnreadReason =
  "empty" | "binary" | "link" | "lfs" | "lfs_text" | "undecodable" | "no_patch" | "too_large";

/** Why a file is passed over. Scripts still get the lines of lockfiles and generated files. */
export type SkipReason = "lockfile" | "generated" | "ignored";

/** Something that a change adds which would spare it scrutiny. */
export const exemption = z.object({
  path: z.string(),
  /** 0 for a whole file. */
  line: z.int(),
  claim: z.enum(["generated", "no_diff", "intended"]),
  honoured: z.boolean(),
});
export type Exemption = z.infer<typeof exemption>;

export interface DiffFile {
  path: string;
  /** Equal to `path` unless the file was renamed or copied. */
  oldPath: string;
  status: FileStatus;
  /** Set when the mode changed and the diff says so, such as `100644` to `100755`. */
  mode: { from: string; to: string } | null;
  additions: number;
  deletions: number;
  hunks: Hunk[];
  unread: UnreadReason | null;
  skipped: SkipReason | null;
  /**
   * The whole file at the head, masked, with `\n` between its lines, numbered as `newLine` is.
   * Null if it was not captured. Missing from a diff that was only parsed.
   */
  text?: string | null;
  /** What the change claims for this file itself. */
  exemptions?: Exemption[];
}

export interface Diff {
  files: DiffFile[];
  /** False when the forge would not list every changed file. */
  listedAll: boolean;
}

export function linesOf(file: DiffFile): DiffLine[] {
  return file.hunks.flatMap((hunk) => hunk.lines);
}

export function addedLines(file: DiffFile): DiffLine[] {
  return linesOf(file).filter((line) => line.kind === "added");
}

const identities = new WeakMap<DiffFile, string>();

function fileIdentity(file: DiffFile): string {
  return identities.get(file) ?? remember(file);
}

function remember(file: DiffFile): string {
  const { hunks, text: _text, ...entry } = file;
  const content = hunks.map(({ lines }) =>
    lines.map(({ kind, text, credential }) => [kind, text, credential]),
  );
  const identity = sha256(JSON.stringify([entry, content]));
  identities.set(file, identity);
  return identity;
}

/** Leaves out line numbers, as `git patch-id` does, so a rebase that edits nothing keeps it. */
export function patchIdentity(files: DiffFile[]): string {
  return sha256(files.map(fileIdentity).sort().join());
}
