export const archiveLimits = {
  /** Rows in one page of an export or an import. */
  rowsPerPage: 500,
  /** An exported page ends once it holds this much text. */
  charactersPerPage: 1_000_000,
  /** One imported page. */
  pageBytes: 16 * 1024 * 1024,
  /** One imported blob. */
  blobBytes: 64 * 1024 * 1024,
} as const;
