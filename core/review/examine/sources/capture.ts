import type { Diff, DiffFile } from "../../../platform/diffs/diff.ts";
import { matchingPaths } from "../../../platform/diffs/paths.ts";
import { sha256 } from "../../../platform/digest.ts";
import type { WithholdingReason } from "../admission/reasons.ts";
import type { Coverage } from "../observation.ts";
import type { WorkFacts } from "../scripts/script.ts";
import type { SourceKind, Sources } from "./sources.ts";

export interface Withholding {
  reason: WithholdingReason;
  detail: string;
}

/** Where a checkout is kept. One with a commit is fetched from the forge when it is first needed. */
export interface CheckoutName {
  id: string;
  commit: string | null;
  /** Globs of the files that are to be neither listed, read nor searched. */
  ignored: string[];
}

export function checkoutAt(projectId: string, commit: string, ignored: string[]): CheckoutName {
  return { id: sha256(`checkout ${projectId} ${commit}`), commit, ignored };
}

/** All that was captured of one piece of work, or of one file in a scan. */
export interface Capture {
  /** Null for a file. */
  record: WorkFacts | null;
  sources: Partial<Sources>;
  /** Why a source that was asked for is not there. */
  missing: Partial<Record<SourceKind, Withholding>>;
  /** Lists that the forge cut short. The diff says so itself. */
  cutShort: SourceKind[];
  checkout: CheckoutName | null;
  /** Set when the `assay: intended` marks that the work itself adds do not count. */
  ownMarksRefused?: true;
}

export type Unread = Coverage["unread"][number];

export function ignorePaths(diff: Diff, globs: string[]): Diff {
  const ignored = matchingPaths(globs);
  const files = diff.files.map(
    (file): DiffFile => (ignored(file.path) ? { ...file, hunks: [], skipped: "ignored" } : file),
  );
  return { ...diff, files };
}

export function unreadFiles({ files, listedAll }: Diff): Unread[] {
  const unread: Unread[] = files.flatMap(({ path, skipped, unread }) => {
    const reason = skipped ?? unread;
    return reason ? { path, reason } : [];
  });
  return listedAll ? unread : [{ path: "(other changed files)", reason: "unlisted" }, ...unread];
}

export function unreadRest(kind: SourceKind): Unread {
  return { path: `(more ${kind})`, reason: "unlisted" };
}

export function unexaminedIn({ sources, cutShort }: Capture): Unread[] {
  const files = sources.diff ? unreadFiles(sources.diff) : [];
  return [...cutShort.map(unreadRest), ...files, ...(sources.rules?.unread ?? [])];
}
