import * as z from "zod";
import type { ChangedFile } from "../../../../core/forges/code.ts";
import { isRefusal, parseJson } from "../../../../core/platform/api/refusal.ts";
import { isLinkMode } from "../../../../core/platform/diffs/stand-ins.ts";
import { type ForgeClient, segment } from "../../http/client.ts";
import { failedAs } from "../../http/errors.ts";

// GitHub's list of changed files has no modes, and shows a renamed binary alike whether or not its
// bytes changed. The commits' trees tell.

export type ListedFile = ChangedFile & { blob: string | null };

type Ends = Record<"base" | "head", string>;

const tree = z.object({
  tree: z.array(z.object({ path: z.string(), mode: z.string(), sha: z.string() })),
});
const treeBytesAtMost = 4 * 1024 * 1024;

/** Empty if the tree cannot be had. */
async function entriesAt(api: ForgeClient, commit: string, paths: (string | null)[]) {
  const wanted = new Set(paths);
  const path = `/git/trees/${segment(commit)}`;
  const accept = "application/vnd.github+json";
  const bytes = await api
    .bytes(path, treeBytesAtMost, { recursive: 1 }, accept)
    .catch((error: unknown) => {
      if (failedAs(error, "not_found", "too_large", "refused", "forbidden")) return undefined;
      throw error;
    });
  const parsed = parseJson(new TextDecoder().decode(bytes), "tree");
  const entries = isRefusal(parsed) ? [] : (tree.safeParse(parsed.value).data?.tree ?? []);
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
    if (isLinkMode(after?.get(file.path)?.mode)) return { ...file, link: true };
    const unchanged = isSilentRename(file) && before?.get(file.previousPath ?? "")?.sha === blob;
    return unchanged ? { ...file, patch: "", omitted: null } : file;
  });
}
