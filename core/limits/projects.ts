export const projectLimits = {
  /** Attempts that one project runs at once. A new project has three. */
  lanes: 1000,
  /** Judges of one project, and readers of one project. */
  grants: 200,
  /** A token, a webhook secret or an app's private key. */
  credentialCharacters: 8000,
} as const;
