export const practiceLimits = {
  /** Practices of a workspace's own, beside the catalogue. */
  ownPractices: 200,
  /** A practice's criteria, and its guidance. */
  textCharacters: 12_000,
  /** Entries in one list of a definition or a review scope, such as globs or labels. */
  listEntries: 200,
  /** One glob, label or word in such a list. */
  entryCharacters: 200,
  /** A practice as a Markdown file. */
  fileBytes: 512 * 1024,
  /** Practices in one trial. */
  practicesPerTrial: 20,
  /** A practice script's source. */
  scriptCharacters: 64_000,
  /** What a script is given, as JSON: a diff of some 40,000 lines. */
  scriptInputCharacters: 4 * 1024 * 1024,
  /** Memory of one script run, its input included. */
  scriptMemoryBytes: 32 * 1024 * 1024,
  /** Interpreter steps (calls and loop turns) of one script run. */
  scriptSteps: 20_000_000,
  /** The time of one script run, its searches included. */
  scriptMs: 60_000,
  /** Searches and file reads of one script run. */
  scriptLookups: 50,
  /** What a script returns, as JSON. */
  scriptResultCharacters: 256_000,
} as const;
