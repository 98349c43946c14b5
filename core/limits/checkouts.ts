export const checkoutLimits = {
  /** An uploaded checkout, as a gzipped tar. */
  uploadBytes: 96 * 1024 * 1024,
  /** All the files of a checkout, unpacked. Past it, practices that read only the diff still run. */
  unpackedBytes: 512 * 1024 * 1024,
  /** Files in a checkout. */
  files: 50_000,
  /** One file of a checkout. A larger one is listed, and neither read nor searched. */
  fileBytes: 4 * 1024 * 1024,
  /** Hits that one search shows. All are counted. */
  searchHits: 40,
} as const;
