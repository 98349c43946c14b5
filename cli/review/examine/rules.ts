import { ruleLimits } from "../../../core/platform/limits.ts";
import { textOf } from "../../../core/proof/reports/xml.ts";
import { gatherRules, type RuleReader } from "../../../core/review/examine/rules/gather.ts";
import { contentsOf, treeOf } from "../../platform/git.ts";

/** A commit's files, from git. */
export async function commitReader(folder: string, commit: string): Promise<RuleReader> {
  const blobs = new Map((await treeOf(folder, commit)).map((blob) => [blob.path, blob]));
  return {
    list: async () => ({
      entries: Array.from(blobs.values(), ({ path, id, link }) => {
        return { path, id, kind: link ? "link" : "file" };
      }),
      unlisted: [],
    }),
    async read(path) {
      const blob = blobs.get(path);
      if (!blob) return null;
      if (blob.size > ruleLimits.fileBytes) return { unread: "too_large" };
      const bytes = (await contentsOf(folder, [blob])).get(path);
      return bytes ? textOf(bytes) : null;
    },
  };
}

/** The `rules` source as a server takes it: every file that gathering them reads, and some past its limit for it to name. */
export async function rulesSource(folder: string, base: string, paths: string[]): Promise<string> {
  const reader = await commitReader(folder, base);
  const texts = new Map<string, string>();
  const read: RuleReader["read"] = async (path) => {
    const text = await reader.read(path);
    if (typeof text === "string") texts.set(path, text);
    return text;
  };
  // A server gets no ids, so nothing may be known by its id alone.
  const list: RuleReader["list"] = async (folders) => {
    const { entries, unlisted } = await reader.list(folders);
    return { entries: entries.map((entry) => ({ ...entry, id: "" })), unlisted };
  };
  await gatherRules({ list, read }, paths, () => false, 4 * ruleLimits.files);
  return JSON.stringify(Object.fromEntries(texts));
}
