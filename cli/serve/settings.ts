const names = ["ASSAY_GITHUB_CLIENT_ID", "ASSAY_GITHUB_CLIENT_SECRET", "ASSAY_GITHUB_URL"];

/** The environment's settings for signing in with GitHub, to be passed on to the worker. */
export function gitHubSettings(): Record<string, string> {
  return Object.fromEntries(
    names.map((name) => [name, process.env[name]]).filter(([, value]) => value),
  );
}
