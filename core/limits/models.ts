export const modelLimits = {
  /** Models in one workspace. */
  modelsPerWorkspace: 50,
  /** A provider's API key. */
  apiKeyCharacters: 4000,
  /** Calls in flight that one pool will ever allow. */
  callsInFlight: 1000,
  /** The wait for a call's first token, which includes any queue at the provider. */
  firstTokenMs: 10 * 60_000,
  /** Silence in the middle of an answer. */
  silenceMs: 3 * 60_000,
  /** One whole call. */
  callMs: 30 * 60_000,
  /** One answer's text and tool calls. A longer one counts as truncated. */
  answerCharacters: 2_000_000,
  /** How long the record of one call is kept. Totals by day and month stay. */
  callRecordDays: 400,
  /** Days in one usage report. */
  usageReportDays: 366,
} as const;
