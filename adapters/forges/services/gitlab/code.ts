import * as z from "zod";
import type {
  ChangedFile,
  ChangedFiles,
  ForgeCommit,
  TreeEntry,
} from "../../../../core/forges/code.ts";
import { isLinkMode } from "../../../../core/platform/diffs/stand-ins.ts";
import { type ForgeClient, segment } from "../../http/client.ts";
import { fail, missingFileAsNull } from "../../http/errors.ts";
import { entriesOf, listFolders, type TreeReader } from "../../listings.ts";
import { contentOf, withoutPatch } from "../../patches.ts";
import type { CodePart, Part } from "../../service.ts";
import { listOf, moment, patchAllowance, text } from "../../shapes.ts";
import { type Work, work } from "./shapes.ts";

const diff = z.object({
  old_path: z.string(),
  new_path: z.string(),
  a_mode: text,
  b_mode: text,
  diff: text,
  new_file: z.boolean(),
  renamed_file: z.boolean(),
  deleted_file: z.boolean(),
  collapsed: z.boolean().optional(),
  too_large: z.boolean().optional(),
});

function statusOf(file: z.infer<typeof diff>): ChangedFile["status"] {
  if (file.new_file) return "added";
  if (file.deleted_file) return "removed";
  return file.renamed_file ? "renamed" : "modified";
}

const changedFile = diff.transform((file): ChangedFile => {
  const status = statusOf(file);
  const names = {
    path: file.new_path,
    previousPath: status === "renamed" ? file.old_path : null,
    ...(isLinkMode(file.deleted_file ? file.a_mode : file.b_mode) && { link: true as const }),
  };
  if (file.diff) return { ...names, status, ...contentOf(file.diff) };

  // Before 18.4 these flags are missing, and an empty diff may hide any amount of change.
  if (file.too_large === undefined) return { ...names, status, ...withoutPatch("no_lines") };
  const cut = file.too_large || file.collapsed;
  return { ...names, status, ...(cut ? withoutPatch("too_large") : contentOf("")) };
});

const commit = z
  .object({
    id: z.string(),
    message: text,
    author_name: text,
    parent_ids: listOf(z.string()),
    committed_date: moment,
  })
  .transform(
    (found): ForgeCommit => ({
      sha: found.id,
      message: found.message.trimEnd(),
      authorName: found.author_name,
      parents: found.parent_ids,
      committedAt: found.committed_date,
    }),
  );

const fullPage = 100;

type DiffVersion = NonNullable<Work["diff_refs"]>;

/** GitLab works a diff out after each push. Until it has, its list is empty or is the old one. */
export async function readChange(
  api: ForgeClient,
  number: number,
): Promise<ChangedFiles & { version: DiffVersion }> {
  const path = `/merge_requests/${number}`;
  const { diff_refs: version, sha, changes_count: count } = await api.get(work, path);
  if (!version || version.head_sha !== sha) fail("unknown", "GitLab is still preparing the diff.");

  const page = z.array(changedFile).transform(patchAllowance());
  // Some versions fail on pages of more than 30 diffs.
  const { rows, complete } = await api.list(page, `${path}/diffs`, { per_page: 30 });
  return { files: rows, complete: complete && !count?.endsWith("+"), version };
}

const treePage = z
  .array(z.object({ id: z.string(), path: z.string(), mode: z.string() }))
  .transform(entriesOf);
const pagesPerFolder = 3;

function treeReader(api: ForgeClient, ref: string): TreeReader {
  async function read(asked: { path?: string; recursive?: true }, pages: number) {
    const entries: TreeEntry[] = [];
    for (let page = 1; page <= pages; page++) {
      const query = { ...asked, ref, page, per_page: fullPage };
      const { value, next } = await api.page(treePage, "/repository/tree", query);
      entries.push(...value);
      if (!next) return { entries, complete: true };
    }
    return { entries, complete: false };
  }
  return {
    whole: () => read({ recursive: true }, 1),
    folder: ({ path }) => read({ path: path || undefined }, pagesPerFolder),
  };
}

export function gitlabCode(api: ForgeClient): CodePart & Part<"list"> {
  const commitAt = (ref: string) => api.get(commit, `/repository/commits/${segment(ref)}`);
  async function mergeBase(...refs: string[]): Promise<string> {
    const query = refs.map((ref) => `refs[]=${encodeURIComponent(ref)}`).join("&");
    return (await api.get(commit, `/repository/merge_base?${query}`)).sha;
  }

  return {
    async changedFiles(number) {
      const { files, complete } = await readChange(api, number);
      return { files, complete };
    },
    async commits(number) {
      const { rows, complete } = await api.list(
        z.array(commit),
        `/merge_requests/${number}/commits`,
      );
      return { commits: rows.toReversed(), complete };
    },
    commit: commitAt,
    async commitFiles(sha) {
      const path = `/repository/commits/${segment(sha)}/diff`;
      const files = await api.get(z.array(changedFile), path, { per_page: fullPage });
      return { files: patchAllowance()(files), complete: files.length < fullPage };
    },
    async compare(from, to) {
      const comparison = z.object({ diffs: z.array(changedFile), compare_timeout: z.boolean() });
      const { diffs, compare_timeout } = await api.get(comparison, "/repository/compare", {
        from,
        to,
      });
      const files = patchAllowance()(diffs);
      return { files, complete: !compare_timeout, mergeBase: await mergeBase(from, to) };
    },
    async isAncestor(ancestor, descendant) {
      const { sha } = await commitAt(ancestor);
      return (await mergeBase(sha, descendant)) === sha;
    },
    file: async (ref, path, maxBytes) =>
      api
        .bytes(`/repository/files/${segment(path)}/raw`, maxBytes, { ref })
        .catch(missingFileAsNull),
    list: (ref, folders) => listFolders(treeReader(api, ref), ref, folders),
    archive: (sha) => api.download("/repository/archive.tar.gz", { sha, include_lfs_blobs: false }),
  };
}
