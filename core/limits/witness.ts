export const witnessLimits = {
  /** A verdict's reason, or the note of a manual review. */
  reasonCharacters: 10_000,
  /** One report or picture, pushed or inside an archive. */
  reportBytes: 24 * 1024 * 1024,
  /** One CI artifact or pushed archive, as it is downloaded. */
  archiveBytes: 32 * 1024 * 1024,
  /** All that is unpacked from one archive. */
  unpackedBytes: 128 * 1024 * 1024,
  /** Entries in one archive. */
  archiveEntries: 10_000,
  /** How deeply the elements of an XML report may nest. */
  xmlDepth: 100,
  /** Test cases, mutants or covered files in one report, and covered lines in one file. */
  reportEntries: 400_000,
  /** Values in one JSON report, where an object or a list counts as three. */
  reportValues: 2_500_000,
  /** Attributes of one XML element. */
  xmlAttributes: 1000,
  /** Files kept for one commit, pushed or from CI artifacts. */
  uploadsPerCommit: 500,
  /** How long a commit's uploads wait for an attempt to name it. What was observed of them stays. */
  uploadDays: 90,
  /** CI artifacts read for one commit. */
  artifactsPerCommit: 50,
  /** Pull requests that name one requirement and are remembered by it. */
  pullRequestsPerRequirement: 20,
  /** Manual reviews of one attempt at one head. */
  manualReviews: 50,
  /** Pictures kept from one archive. */
  picturesPerArchive: 30,
  /** Addresses that a workspace's notices go to. */
  noticeHooks: 20,
} as const;
