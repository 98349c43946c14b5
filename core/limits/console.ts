export const consoleLimits = {
  /** A session, from signing in. */
  sessionDays: 14,
  /** An invitation link, which also ends when it is used. */
  invitationDays: 7,
  /** A link that signs in as the operator. */
  operatorLinkHours: 12,
  /** A passkey prompt, or a visit to GitHub to sign in. */
  ceremonyMinutes: 10,
  /** Passkeys of one person. */
  passkeys: 20,
  /** Browser faults that a deployment takes in a minute. */
  browserFaultsPerMinute: 30,
  /** Markdown that a page formats. Longer text is shown whole, as plain text. */
  markdownCharacters: 10_000,
  /** Lines of a diff that a page shows. It says how many it left out. */
  diffLines: 4000,
} as const;
