import { type Diff, type DiffFile, linesOf, type UnreadReason } from "./diff.ts";
import { whyNoTextByName } from "./paths.ts";

// Git shows a link, a submodule and a file in LFS as a line or three that stand in for the content.

export const isLinkMode = (mode: string | null | undefined): boolean =>
  mode === "120000" || mode === "160000";

/** Whether one file's part of a `git diff` is about a symbolic link or a submodule. */
export function headsLink(section: string): boolean {
  const [header = ""] = section.split("\n@@ ", 1);
  return isLinkMode(/\n(?:new file mode|deleted file mode|index \S+) (\d{6})/.exec(header)?.[1]);
}

const unreadAs = (file: DiffFile, unread: UnreadReason): DiffFile => ({
  ...file,
  hunks: [],
  unread,
});

/** `links` says of each file, in order, whether it is one. */
export function withLinks(diff: Diff, links: (boolean | undefined)[]): Diff {
  if (links.length !== diff.files.length) return diff;
  const files = diff.files.map((file, index) => (links[index] ? unreadAs(file, "link") : file));
  return { ...diff, files };
}

/** Reads the modes of a `git diff`, which its parser leaves out. */
export function linksIn(text: string): boolean[] {
  return (
    text.match(/(?<=^|\n)diff --git [^\n]*(?:\n(?!diff --git |@@ )[^\n]*){0,5}/g)?.map(headsLink) ??
    []
  );
}

const pointerOpening = /^version https:\/\/(?:git-lfs|hawser)\.github\.com\/spec\/v1$/;
const pointerLine = /^(?:version \S+|size \d+|(?:oid|ext-\d-\w+) \S+)$/;

/** By the lines of its patch, if they are all that the file holds. */
export function pointerReason(path: string, lines: string[]): UnreadReason | null {
  const [first = ""] = lines;
  if (lines.length === 1 && /^Subproject commit [0-9a-f]{7,64}(?:-dirty)?$/.test(first))
    return "link";
  if (!pointerOpening.test(first) || !lines.every((line) => pointerLine.test(line))) return null;
  return whyNoTextByName(path) === "binary" ? "lfs" : "lfs_text";
}

export function withoutPointers(diff: Diff): Diff {
  const files = diff.files.map((file) => {
    if (file.hunks.length !== 1) return file;
    const side = file.status === "removed" ? "oldLine" : "newLine";
    const lines = linesOf(file).filter((line) => line[side] !== null);
    const reason =
      lines[0]?.[side] === 1 &&
      pointerReason(
        file.path,
        lines.map(({ text }) => text),
      );
    return reason ? unreadAs(file, reason) : file;
  });
  return { ...diff, files };
}
