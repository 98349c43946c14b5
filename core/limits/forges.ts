export const forgeLimits = {
  /** One request to a forge, or one silence in a download. */
  requestMs: 30_000,
  /** One JSON reply or raw diff from a forge. */
  replyBytes: 24 * 1024 * 1024,
  /** Redirects that one request follows. */
  redirects: 4,
  /** Pages of one list, such as a pull request's files or comments. */
  pages: 60,
  /** All the patches of one change. The files past it are named, and marked as too large. */
  patchCharacters: 16 * 1024 * 1024,
  /** Files whose patches Assay works out itself, when a forge cannot compare two commits. */
  comparedFiles: 100,
  /** Recent deliveries kept for each connection. */
  recentDeliveries: 200,
  /** Requests for the diffs of a pull request's earlier commits. Later ones go unread. */
  commitDiffs: 50,
} as const;
