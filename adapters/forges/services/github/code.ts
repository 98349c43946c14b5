import * as z from "zod";
import type { ChangedFile } from "../../../../core/forges/code.ts";
import { type ForgeClient, segment, segments } from "../../http/client.ts";
import { missingFileAsNull } from "../../http/errors.ts";
import { listFolders } from "../../listings.ts";
import type { CodePart, Part } from "../../service.ts";
import { listOf, optionalText, patchAllowance } from "../../shapes.ts";
import { commit, pull } from "./shapes.ts";
import { type ListedFile, settledByTrees, treeReader } from "./trees.ts";

/** Where GitHub ends these lists, without saying that it has. */
const listedAtMost = { pullFiles: 3000, pullCommits: 250, comparedFiles: 300 };

const emptyBlob = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

const statuses: Record<string, ChangedFile["status"]> = {
  added: "added",
  copied: "added",
  removed: "removed",
  deleted: "removed",
  renamed: "renamed",
};

export const changedFile = z
  .object({
    sha: optionalText,
    filename: z.string(),
    previous_filename: optionalText,
    status: z.string(),
    additions: z.int().default(0),
    deletions: z.int().default(0),
    patch: optionalText,
  })
  .transform(({ sha, filename, previous_filename, status, ...lines }): ListedFile => {
    const unshown = lines.additions + lines.deletions > 0 ? "too_large" : "no_lines";
    const patch =
      lines.patch ??
      (sha === emptyBlob && unshown === "no_lines" && status !== "modified" ? "" : null);
    return {
      path: filename,
      blob: sha,
      previousPath: status === "renamed" ? previous_filename : null,
      status: statuses[status] ?? "modified",
      ...lines,
      patch,
      omitted: patch === null ? unshown : null,
    };
  });

const comparison = z.object({
  status: z.string(),
  merge_base_commit: z.object({ sha: z.string() }),
  files: listOf(changedFile),
});

export function githubCode(api: ForgeClient): CodePart & Part<"list"> {
  const between = (base: string, head: string): string =>
    `/compare/${segment(base)}...${segment(head)}`;

  return {
    async changedFiles(number) {
      const page = z.array(changedFile).transform(patchAllowance<ListedFile>());
      const { rows, complete } = await api.list(page, `/pulls/${number}/files`);
      const files = await settledByTrees(api, rows, async () => {
        const { base, head } = await api.get(pull, `/pulls/${number}`);
        return { base: base.sha, head: head.sha };
      });
      return { files, complete: complete && rows.length < listedAtMost.pullFiles };
    },
    async commits(number) {
      const { rows, complete } = await api.list(z.array(commit), `/pulls/${number}/commits`);
      return { commits: rows, complete: complete && rows.length < listedAtMost.pullCommits };
    },
    commit: (ref) => api.get(commit, `/commits/${segment(ref)}`, { per_page: 1 }),
    async commitFiles(sha) {
      const { files } = await api.get(comparison.pick({ files: true }), `/commits/${segment(sha)}`);
      const complete = files.length < listedAtMost.comparedFiles;
      return { files: patchAllowance<ListedFile>()(files), complete };
    },
    async compare(base, head) {
      const { files, merge_base_commit } = await api.get(comparison, between(base, head));
      const complete = files.length < listedAtMost.comparedFiles;
      const ends = { base: merge_base_commit.sha, head };
      const settled = await settledByTrees(
        api,
        patchAllowance<ListedFile>()(files),
        async () => ends,
      );
      return { files: settled, complete, mergeBase: ends.base };
    },
    async isAncestor(ancestor, descendant) {
      // Only the first page carries the files, which are of no use here.
      const query = { per_page: 1, page: 2 };
      const { status } = await api.get(comparison, between(ancestor, descendant), query);
      return status === "ahead" || status === "identical";
    },
    file: (ref, path, maxBytes) =>
      api
        .bytes(`/contents/${segments(path)}`, maxBytes, { ref }, "application/vnd.github.raw+json")
        .catch(missingFileAsNull),
    list: (ref, folders) => listFolders(treeReader(api, ref), ref, folders),
    archive: (ref) => api.download(`/tarball/${segment(ref)}`),
  };
}
