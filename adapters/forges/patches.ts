import { parsePatch, type StructuredPatchHunk } from "diff";
import type { ChangedFile } from "../../core/forges/code.ts";
import type { LineNote } from "../../core/forges/talk.ts";
import { headsLink } from "../../core/platform/diffs/stand-ins.ts";
import { cite } from "../../core/platform/wording.ts";
import { fail } from "./http/errors.ts";

type Content = Pick<ChangedFile, "patch" | "omitted" | "additions" | "deletions">;

export function withoutPatch(omitted: ChangedFile["omitted"]): Content {
  return { patch: null, omitted, additions: 0, deletions: 0 };
}

/** The content of one file's diff, whatever header comes before its hunks. */
export function contentOf(diff: string): Content {
  const start = diff.search(/(?<=^|\n)@@ /);
  if (start < 0 && /^(Binary files |GIT binary patch)/m.test(diff)) return withoutPatch("binary");

  const patch = start < 0 ? "" : diff.slice(start).replace(/\n$/, "");
  const count = (mark: RegExp): number => patch.match(mark)?.length ?? 0;
  return { patch, omitted: null, additions: count(/\n\+/g), deletions: count(/\n-/g) };
}

function statusOf(header: ReturnType<typeof parsePatch>[number]): ChangedFile["status"] {
  if (header.isCreate || header.isCopy) return "added";
  if (header.isDelete) return "removed";
  return header.isRename ? "renamed" : "modified";
}

/** The files of a whole `git diff`. */
export function filesOfDiff(diff: string): ChangedFile[] {
  const sections = diff.split(/(?<=\n)(?=diff --git )/).filter(Boolean);
  return sections.map((section) => {
    const [header] = parsePatch(section.split("\n@@ ", 1)[0] ?? "");
    if (!header?.isGit) return fail("unknown", "The forge sent something other than a diff.");

    const status = statusOf(header);
    const [before = "", after = ""] = [header.oldFileName, header.newFileName].map((name) =>
      name?.slice("a/".length),
    );
    const path = status === "removed" ? before : after;
    return {
      path,
      previousPath: status === "renamed" ? before : null,
      status,
      ...contentOf(section),
      ...(headsLink(section) && { link: true }),
    };
  });
}

interface NotePosition {
  file: ChangedFile;
  /** Null on an added line. */
  oldLine: number | null;
  /** Null on a removed line. */
  newLine: number | null;
}

function* linesOf(hunk: StructuredPatchHunk): Generator<Omit<NotePosition, "file">> {
  let { oldStart, newStart } = hunk;
  for (const [mark] of hunk.lines) {
    if (mark === "\\") continue;
    yield { oldLine: mark === "+" ? null : oldStart++, newLine: mark === "-" ? null : newStart++ };
  }
}

/** For forges that take notes one by one, or anywhere: a bad one is refused before any is sent. */
export function positionOf(files: ChangedFile[], { path, side, line }: LineNote): NotePosition {
  const file = files.find((changed) => changed.path === path);
  const hunks = parsePatch(file?.patch ?? "").flatMap((parsed) => parsed.hunks);
  const lines = hunks
    .flatMap((hunk) => [...linesOf(hunk)])
    .find(({ oldLine, newLine }) => (side === "old" ? oldLine : newLine) === line);
  return file && lines
    ? { file, ...lines }
    : fail("refused", `${cite({ path, startLine: line })} is not in the diff.`);
}
