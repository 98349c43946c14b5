import type { ForgeName } from "../../core/forges/access.ts";

// The CLI reads this file before it knows that it needs an adapter, so it imports none.

const addresses = {
  github: { site: "github.com", hosted: "https://api.github.com", apiPath: "/api/v3" },
  gitlab: { site: "gitlab.com", hosted: "https://gitlab.com/api/v4", apiPath: "/api/v4" },
  gitea: { site: "gitea.com", hosted: null, apiPath: "/api/v1" },
} as const;

/** The API of the forge whose pages are at this address. */
export function apiUrlOfSite(forge: ForgeName, site: string): string {
  const { origin, hostname, pathname } = new URL(site);
  const { hosted, apiPath, site: home } = addresses[forge];
  if (hosted && hostname.replace(/^www\./, "") === home) return hosted;
  if (forge === "github" && hostname.endsWith(".ghe.com")) return `https://api.${hostname}`;

  const path = pathname.replace(/(?<!\/)\/+$/, "");
  return origin + (path.endsWith(apiPath) ? path : path + apiPath);
}

/** The API's root, from an address as someone gave it. Null if the forge has no usual home. */
export function apiUrlOf(forge: ForgeName, given: string | undefined): string | null {
  if (given === undefined) return addresses[forge].hosted;

  const { origin, pathname, hostname } = new URL(given);
  // GitHub's API is at the root of some hosts and below `/api/v3` on others, so it stays as given.
  const asGiven = forge === "github" && hostname !== addresses.github.site;
  return asGiven ? origin + pathname.replace(/(?<!\/)\/+$/, "") : apiUrlOfSite(forge, given);
}

export function isLoopback(address: string): boolean {
  return /^(127\.[\d.]+|\[::1\]|(.+\.)?localhost)$/.test(new URL(address).hostname);
}

export interface RepositoryAddress {
  site: string;
  /** A repository, or whoever owns some. */
  path: string;
}

const pagesBelow =
  /^([^/]+\/[^/]+)\/(pulls?|issues|tree|blob|src|actions|commits?|settings)(\/.*)?$/;

/** Reads an address as a browser shows it or as git clones it. Null if it names no path. */
export function readAddress(text: string): RepositoryAddress | null {
  const web = text
    .trim()
    .replace(/^ssh:\/\/(?:[^@/]+@)?([^:/]+)(?::\d+)?\//, "https://$1/")
    .replace(/^[\w.-]+@([^:/]+):/, "https://$1/")
    .replace(/^(?![a-z]+:\/\/)(?=[^/][^/.]*\.[^/]+\/)/i, "https://");
  const url = URL.parse(web);
  if (!url || !/^https?:$/.test(url.protocol)) return null;

  const whole = url.pathname
    .replace(/^\/orgs(\/[^/]+).*/, "$1")
    .replace(/^\/+(groups\/)?|\/-\/.*|(?<!\/)\/+$/g, "")
    .replace(/\.git$/, "");
  return whole ? { site: url.origin, path: whole } : null;
}

/** The repository's own path, when the address was of one of its pages. */
export function withoutPage(forge: ForgeName, path: string): string {
  // On GitLab any of these words may name a subgroup or a project.
  return forge === "gitlab" ? path : path.replace(pagesBelow, "$1");
}

const signs: [ForgeName, string, RegExp][] = [
  ["gitea", "/version", /"version"|signed in user/],
  ["gitlab", "/version", /"version"|401 Unauthorized/],
  ["github", "/meta", /verifiable_password_authentication|documentation_url/],
];

/** Which forge a site runs, by its name or else by how its API answers a stranger. */
export async function detectForge(site: string): Promise<ForgeName | null> {
  const hostname = new URL(site).hostname.replace(/^www\./, "");
  const known = signs.find(([forge]) => addresses[forge].site === hostname);
  if (known) return known[0];

  for (const [forge, path, sign] of signs) {
    const request = { redirect: "manual", signal: AbortSignal.timeout(10_000) } as const;
    const response = await fetch(apiUrlOfSite(forge, site) + path, request).catch(() => null);
    const body = await response?.text().catch(() => "");
    if (response?.status !== 404 && body?.startsWith("{") && sign.test(body)) return forge;
  }
  return null;
}
