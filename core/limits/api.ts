export const apiLimits = {
  /** A JSON request body, unless its route states another size. */
  bodyBytes: 1024 * 1024,
  /** Levels of nesting in a JSON request body. */
  bodyDepth: 100,
  /** Rows in one page of a list. */
  pageRows: 200,
  /** A name of a workspace, member or token. */
  nameCharacters: 200,
  /** Any address that Assay is given. */
  urlCharacters: 2000,
  /** An `Idempotency-Key` header. */
  idempotencyKeyCharacters: 255,
} as const;
