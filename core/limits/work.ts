export const workLimits = {
  /** A webhook's body. GitHub sends none larger. */
  webhookBytes: 25 * 1024 * 1024,
  /** An item sent as JSON, with its sources. */
  suppliedItemBytes: 24 * 1024 * 1024,
  /** The title of an item sent as JSON. */
  titleCharacters: 1000,
  /** The body of an item sent as JSON. A longer text goes in a source. */
  bodyCharacters: 262_144,
  /** Requests to review one item, in an hour. */
  requestsPerHour: 20,
  /** Pull requests or issues in one backfill, or one round of a schedule. */
  backfillItems: 1000,
  /** Retries of a review after faults of its own. Outages and budgets spend none. */
  reviewRetries: 5,
  /** How long one request may wait for a review to end. */
  waitSeconds: 60,
} as const;
