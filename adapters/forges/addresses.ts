import type { ForgeName } from "../../core/forges/access.ts";

const addresses = {
  github: { hosted: "https://api.github.com", apiPath: "/api/v3" },
  gitlab: { hosted: "https://gitlab.com/api/v4", apiPath: "/api/v4" },
  gitea: { hosted: null, apiPath: "/api/v1" },
} as const;

/** The API's root, from an address as someone gave it. Null if the forge has no usual home. */
export function apiUrlOf(forge: ForgeName, given: string | undefined): string | null {
  const { hosted, apiPath } = addresses[forge];
  if (given === undefined) return hosted;

  const { origin, pathname, hostname } = new URL(given);
  const path = pathname.replace(/\/+$/, "");
  if (forge !== "github") return origin + (path.endsWith(apiPath) ? path : path + apiPath);
  // GitHub's API is at the root of some hosts and below `/api/v3` on others, so it stays as given.
  return hostname === "github.com" ? hosted : origin + path;
}
