export const pollingLimits = {
  /** Projects that one sweep starts to poll. */
  projectsPerSweep: 100,
  /** Changed pull requests, and changed issues, that one poll looks into. The rest wait a minute. */
  changesPerPoll: 25,
  /** Pull requests whose checks one poll reads. */
  checksPerPoll: 10,
  /** How long after a push a poll follows checks that have not settled. */
  followChecksMs: 6 * 3_600_000,
  /** Requests an hour that the polls of one connection plan to spend on listing work. */
  requestsPerHour: 1200,
} as const;
