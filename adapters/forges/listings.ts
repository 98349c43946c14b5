import * as z from "zod";
import { folderOf, type Listing, type TreeEntry } from "../../core/forges/code.ts";
import { forgeLimits } from "../../core/platform/limits.ts";
import { listOf } from "./shapes.ts";

const kinds: Record<string, TreeEntry["kind"]> = {
  "040000": "folder",
  "120000": "link",
  "160000": "submodule",
};

export function entriesOf(rows: { path: string; mode: string; id: string }[]): TreeEntry[] {
  return rows.map(({ path, id, mode }) => ({
    path,
    id,
    kind: kinds[mode.padStart(6, "0")] ?? "file",
  }));
}

/** Some entries, and whether they are all that was asked for. */
interface Entries {
  entries: TreeEntry[];
  complete: boolean;
}

/** A tree as GitHub and Gitea give it, with paths from its own top. */
export const gitTree = z
  .object({
    tree: listOf(z.object({ path: z.string(), mode: z.string(), sha: z.string() })),
    truncated: z.boolean().default(false),
  })
  .transform(
    ({ tree, truncated }): Entries => ({
      entries: entriesOf(tree.map(({ path, mode, sha }) => ({ path, mode, id: sha }))),
      complete: !truncated,
    }),
  );

export interface TreeReader {
  /** Every entry at any depth, in one request. Null if that cannot be had. */
  whole(): Promise<Entries | null>;
  /** What is directly in one folder, with paths from the top of the repository. */
  folder(folder: TreeEntry): Promise<Entries>;
}

export function below({ path }: TreeEntry, { entries, complete }: Entries): Entries {
  const named = entries.map((one) => ({ ...one, path: path ? `${path}/${one.path}` : one.path }));
  return { entries: named, complete };
}

/** One request for a repository whose tree fits a reply. A larger one is walked from the top. */
export async function listFolders(
  reader: TreeReader,
  commit: string,
  folders: string[],
): Promise<Listing> {
  const wanted = new Set(folders);
  const inWanted = ({ path }: TreeEntry): boolean => wanted.has(folderOf(path));
  const whole = await reader.whole();
  if (whole?.complete) return { entries: whole.entries.filter(inWanted), unlisted: [] };

  const onTheWay = new Set<string>();
  for (const folder of folders) {
    for (let up = folder; up !== ""; up = folderOf(up)) onTheWay.add(up);
  }
  const listing: Listing = { entries: [], unlisted: [] };
  const queue: TreeEntry[] = [{ path: "", id: commit, kind: "folder" }];
  for (const [index, folder] of queue.entries()) {
    const read = index < forgeLimits.listedFolders ? await reader.folder(folder) : null;
    if (!read?.complete) listing.unlisted.push(folder.path);
    const entries = read?.entries ?? [];
    listing.entries.push(...entries.filter(inWanted));
    queue.push(...entries.filter(({ kind, path }) => kind === "folder" && onTheWay.has(path)));
  }
  return listing;
}
