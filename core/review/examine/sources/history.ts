import type { Diff, DiffFile, DiffLine, UnreadReason } from "../../../platform/diffs/diff.ts";
import type { PathTest } from "../../../platform/diffs/paths.ts";
import type { Commit } from "./sources.ts";

/** Enough to tell whether a line is in a comment or a long string. */
const linesAbove = 10;
const placesAtMost = 50;
const gaps: (UnreadReason | null)[] = ["undecodable", "no_patch", "too_large"];

/**
 * The commits whose own lines the whole change may not show. What the last one adds is at the head,
 * and a merge brings only what other commits wrote.
 */
export function earlierCommits<Listed extends { parents: number }>(commits: Listed[]): Listed[] {
  return commits.slice(0, -1).filter(({ parents }) => parents <= 1);
}

function addsCredential({ kind, credential }: DiffLine): boolean {
  return kind === "added" && credential !== undefined && !credential.harmless;
}

/** What is kept of a commit's diff: the masked places where it adds a credential. */
export function exposedBy({ files, listedAll }: Diff): NonNullable<Commit["exposed"]> {
  let room = placesAtMost;
  const places = files.flatMap((file): DiffFile[] => {
    const hunks = file.hunks.flatMap(({ lines }) => {
      let from = 0;
      return lines.flatMap((line, index) => {
        if (!addsCredential(line) || room-- <= 0) return [];
        const kept = lines.slice(Math.max(from, index - linesAbove), index + 1);
        from = index + 1;
        return { lines: kept };
      });
    });
    return hunks.length > 0 ? [{ ...file, hunks }] : [];
  });

  const missed = files.some(
    ({ unread, skipped, status }) => gaps.includes(unread) && !skipped && status !== "removed",
  );
  return { files: places, listedAll: listedAll && !missed && room >= 0 };
}

export function exposedWithin(commits: Commit[], wanted: PathTest): Commit[] {
  return commits.map((commit) => {
    const { exposed } = commit;
    if (!exposed) return commit;
    const files = exposed.files.filter(({ path }) => wanted(path));
    return { ...commit, exposed: { ...exposed, files } };
  });
}
