export const scanLimits = {
  /** Tokens, read and written, that a scan may spend unless it is given another budget. */
  defaultBudgetTokens: 5_000_000,
  /** One file in a scan. A larger one is listed as excluded. */
  fileCharacters: 256 * 1024,
  /** Files times practices in one scan, since it is sealed in one transaction. */
  pairs: 200_000,
  /** Scans of one project whose list of files is kept. Older ones keep their totals. */
  inventoriesKept: 10,
} as const;
