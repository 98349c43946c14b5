export const diffLimits = {
  /** Lines in all the patches of one change. The longest files past it are named as unread. */
  lines: 200_000,
  /** Files that are listed of one change. A review of more is incomplete. */
  files: 20_000,
  /** A path in a supplied diff. */
  pathCharacters: 4096,
} as const;
