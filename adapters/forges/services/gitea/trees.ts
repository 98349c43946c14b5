import { createTwoFilesPatch } from "diff";
import * as z from "zod";
import type { ChangedFile } from "../../../../core/forges/code.ts";
import { isLinkMode } from "../../../../core/platform/diffs/stand-ins.ts";
import { forgeLimits } from "../../../../core/platform/limits.ts";
import { type ForgeClient, segment, segments } from "../../http/client.ts";
import { fail } from "../../http/errors.ts";
import { contentOf, withoutPatch } from "../../patches.ts";
import { listOf, patchAllowance } from "../../shapes.ts";

// Gitea's API gives the diff of a pull request or of one commit, and not of two commits.

const entry = z.object({
  path: z.string(),
  mode: z.string(),
  type: z.string(),
  sha: z.string(),
  size: z.int().default(0),
});
type Entry = z.infer<typeof entry>;

const treePage = z.object({ tree: listOf(entry), total_count: z.int() });
const fileBytesAtMost = 1024 * 1024;

async function treeAt(api: ForgeClient, commit: string): Promise<Map<string, Entry>> {
  const entries: Entry[] = [];
  for (let page = 1; page <= forgeLimits.pages; page++) {
    const read = await api.get(treePage, `/git/trees/${segment(commit)}`, {
      recursive: true,
      page,
    });
    entries.push(...read.tree);
    if (entries.length >= read.total_count) {
      return new Map(entries.filter(({ type }) => type !== "tree").map((one) => [one.path, one]));
    }
  }
  return fail("too_large", "The repository has too many files for two commits to be compared.");
}

type Version = { commit: string; entry: Entry | undefined };

async function contentBetween(api: ForgeClient, ...versions: [Version, Version]) {
  if (versions.some(({ entry }) => (entry?.size ?? 0) > fileBytesAtMost)) {
    return withoutPatch("too_large");
  }

  const decoder = new TextDecoder("utf-8", { ignoreBOM: true, fatal: false });
  const texts = versions.map(async ({ commit: ref, entry }) => {
    if (!entry) return "";
    if (entry.type === "commit") return `Subproject commit ${entry.sha}\n`;
    return decoder.decode(
      await api.bytes(`/raw/${segments(entry.path)}`, fileBytesAtMost, { ref }),
    );
  });
  const [before = "", after = ""] = await Promise.all(texts);
  if (`${before}${after}`.includes("\0")) return withoutPatch("binary");

  const options = { context: 3, maxEditLength: 5000 };
  const diff = createTwoFilesPatch("a", "b", before, after, undefined, undefined, options);
  return diff === undefined ? withoutPatch("too_large") : contentOf(diff);
}

/** A file that was renamed and edited shows as one removed and one added. */
export async function compareTrees(
  api: ForgeClient,
  base: string,
  head: string,
): Promise<ChangedFile[]> {
  const [before, after] = await Promise.all([treeAt(api, base), treeAt(api, head)]);
  const removed = new Set([...before.values()].filter(({ path }) => !after.has(path)));
  const removedByContent = Map.groupBy(removed, ({ sha }) => sha);
  const pairs = [...after.values()].flatMap((now): [Entry | undefined, Entry | undefined][] => {
    const was = before.get(now.path) ?? removedByContent.get(now.sha)?.pop();
    if (was) removed.delete(was);
    return was?.sha === now.sha && was.mode === now.mode && was.path === now.path
      ? []
      : [[was, now]];
  });
  for (const was of removed) pairs.push([was, undefined]);

  const files: ChangedFile[] = [];
  const allow = patchAllowance();
  for (const [was, now] of pairs) {
    const renamed = was && now && was.path !== now.path;
    const kept = renamed ? "renamed" : "modified";
    const status = was && now ? kept : now ? "added" : "removed";
    const content =
      files.length < forgeLimits.comparedFiles
        ? await contentBetween(api, { commit: base, entry: was }, { commit: head, entry: now })
        : withoutPatch("too_large");
    const path = (now ?? was)?.path ?? "";
    const file: ChangedFile = { path, previousPath: renamed ? was.path : null, status, ...content };
    files.push(...allow([isLinkMode((now ?? was)?.mode) ? { ...file, link: true } : file]));
  }
  return files;
}
