import type { ChangedFile } from "../../../../core/forges/code.ts";
import { isRefusal, parseJson } from "../../../../core/platform/api/refusal.ts";
import { type ForgeClient, segment } from "../../http/client.ts";
import { failedAs } from "../../http/errors.ts";
import { below, gitTree, type TreeReader } from "../../listings.ts";

// GitHub's list of changed files has no modes, and shows a renamed binary alike whether or not its
// bytes changed. The commits' trees tell.

export type ListedFile = ChangedFile & { blob: string | null };

type Ends = Record<"base" | "head", string>;

const treeBytesAtMost = 4 * 1024 * 1024;

async function wholeTree(api: ForgeClient, commit: string): ReturnType<TreeReader["whole"]> {
  const path = `/git/trees/${segment(commit)}`;
  const accept = "application/vnd.github+json";
  const bytes = await api
    .bytes(path, treeBytesAtMost, { recursive: 1 }, accept)
    .catch((error: unknown) => {
      if (failedAs(error, "not_found", "too_large", "refused", "forbidden")) return undefined;
      throw error;
    });
  const parsed = parseJson(new TextDecoder().decode(bytes), "tree");
  return isRefusal(parsed) ? null : (gitTree.safeParse(parsed.value).data ?? null);
}

/** Gitea answers alike, and cuts a tree short at a thousand entries. */
export function treeReader(api: ForgeClient, commit: string): TreeReader {
  return {
    whole: () => wholeTree(api, commit),
    folder: async (one) => below(one, await api.get(gitTree, `/git/trees/${segment(one.id)}`)),
  };
}

/** Empty if the tree cannot be had. */
async function entriesAt(api: ForgeClient, commit: string, paths: (string | null)[]) {
  const wanted = new Set(paths);
  const entries = (await wholeTree(api, commit))?.entries ?? [];
  return new Map(entries.filter((one) => wanted.has(one.path)).map((one) => [one.path, one]));
}

/** A link's content is its target: one line, with no line break. */
function mayBeLink({ patch, status }: ChangedFile): boolean {
  const oneLine = /^@@ -(?:0,0|1) \+1 @@\n/.test(patch ?? "");
  return (
    status !== "removed" && oneLine && !!patch?.trimEnd().endsWith("No newline at end of file")
  );
}

const isSilentRename = ({ status, omitted }: ChangedFile): boolean =>
  status === "renamed" && omitted === "no_lines";

/** Most changes have neither kind of file, and then this makes no request. */
export async function settledByTrees(
  api: ForgeClient,
  files: ListedFile[],
  endsOf: () => Promise<Ends>,
): Promise<ChangedFile[]> {
  const links = files.filter(mayBeLink).map(({ path }) => path);
  const renames = files.filter(isSilentRename).map(({ previousPath }) => previousPath);
  const ends = links.length + renames.length > 0 ? await endsOf() : null;
  const before = ends && renames.length > 0 ? await entriesAt(api, ends.base, renames) : null;
  const after = ends && links.length > 0 ? await entriesAt(api, ends.head, links) : null;

  return files.map(({ blob, ...file }) => {
    if (["link", "submodule"].includes(after?.get(file.path)?.kind ?? ""))
      return { ...file, link: true };
    const unchanged = isSilentRename(file) && before?.get(file.previousPath ?? "")?.id === blob;
    return unchanged ? { ...file, patch: "", omitted: null } : file;
  });
}
