export interface ChangedFile {
  /** The path after the change. A removed file keeps its old one. */
  path: string;
  /** Set only by a rename. */
  previousPath: string | null;
  status: "added" | "modified" | "removed" | "renamed";
  additions: number;
  deletions: number;
  /** Unified hunks, from the first `@@`. Empty when the content is known not to have changed. */
  patch: string | null;
  /**
   * Why `patch` is null. With `no_lines` the forge counts no changed line and does not say why: the
   * file may be binary, huge, or only renamed. Its two versions can still be read with `file`.
   */
  omitted: "binary" | "too_large" | "no_lines" | null;
  /** Set on a symbolic link or a submodule. */
  link?: true;
}

export interface ChangedFiles {
  files: ChangedFile[];
  /** False when the forge, or our own limit, cut the list short: other files changed too. */
  complete: boolean;
}

export interface ForgeCommit {
  sha: string;
  message: string;
  authorName: string;
  parents: string[];
  committedAt: number;
}

export interface Commits {
  /** Oldest first. */
  commits: ForgeCommit[];
  complete: boolean;
}

/** What `head` adds since it parted from `base`, as `git diff base...head` has it. */
export interface Comparison extends ChangedFiles {
  mergeBase: string;
}

export interface Download {
  body: ReadableStream<Uint8Array>;
  sizeBytes: number | null;
}

export interface TreeEntry {
  path: string;
  /** Git's id of its content. */
  id: string;
  kind: "file" | "link" | "folder" | "submodule";
}

export interface Listing {
  entries: TreeEntry[];
  /** Folders that were past our limits. Any entry in or below them may be missing. */
  unlisted: string[];
}

/** The top of the repository is the empty folder. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}
