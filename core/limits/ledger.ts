export const ledgerLimits = {
  /** A requirement's title. */
  titleCharacters: 300,
  /** A requirement's objective. */
  objectiveCharacters: 20_000,
  /** A requirement's Markdown body. */
  bodyCharacters: 65_536,
  /** Acceptance criteria of one requirement. */
  criteria: 100,
  /** A criterion, a reason, a claim, or a checkpoint's summary or next step. */
  lineCharacters: 2000,
  /** Scope keys, tags, dependencies or path patterns of one requirement, each. */
  listEntries: 50,
  /** Segments of one scope key. */
  scopeKeySegments: 16,
  /** Lines of one Markdown file or issue. */
  markdownLines: 3000,
  /** The start of a pull request's description that is searched for `Assay: REQ-12`. */
  namingCharacters: 131_072,
  /** Markdown files in one import. */
  importedFiles: 200,
  /** One import, all its files together. */
  importBytes: 1024 * 1024,
  /** Requirements in one page of the ledger export. */
  exportedRows: 25,
  /** Steps in the task list of a requirement's body. */
  steps: 500,
  /** Pieces of context attached to one requirement. */
  contexts: 50,
  /** One piece of context. */
  contextBytes: 256 * 1024,
  /** The largest budget that a packet can be given. */
  packetBytes: 256 * 1024,
  /** A checkpoint's proof. */
  proofCharacters: 65_536,
  /** Claims in one attempt's report. */
  claims: 50,
  /** The longest lease. */
  leaseSeconds: 86_400,
  /** The longest time that an envelope can allow one attempt. */
  attemptSeconds: 7 * 86_400,
  /** Automatic retries that an envelope can allow. */
  automaticRetries: 10,
  /** Pull requests that can wait their turn on one requirement. */
  queuedAttempts: 10,
} as const;
