import { forgeServices, serviceOf } from "./services/index.ts";

/** The API of the forge whose pages are at this address. */
export function apiUrlOfSite(forge: string, site: string): string {
  const { origin, hostname, pathname } = new URL(site);
  const { site: home, hostedApi, apiPath, apiApart } = serviceOf(forge).addresses;
  if (hostedApi && hostname.replace(/^www\./, "") === home) return hostedApi;

  const path = pathname.replace(/(?<!\/)\/+$/, "");
  return apiApart?.(hostname) ?? origin + (path.endsWith(apiPath) ? path : path + apiPath);
}

/** The API's root, from an address as someone gave it. Null if the forge has no usual home. */
export function apiUrlOf(forge: string, given: string | undefined): string | null {
  const { site, hostedApi, apiAsGiven } = serviceOf(forge).addresses;
  if (given === undefined) return hostedApi;

  const { origin, pathname, hostname } = new URL(given);
  const asGiven = apiAsGiven && hostname !== site;
  return asGiven ? origin + pathname.replace(/(?<!\/)\/+$/, "") : apiUrlOfSite(forge, given);
}

export function isLoopback(address: string): boolean {
  return /^(127\.[\d.]+|\[::1\]|(.+\.)?localhost)$/.test(new URL(address).hostname);
}

interface RepositoryAddress {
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
export function withoutPage(forge: string, path: string): string {
  return serviceOf(forge).addresses.nestedGroups ? path : path.replace(pagesBelow, "$1");
}

/** Which forge a site runs, by its name or else by how its API answers a stranger. */
export async function detectForge(site: string): Promise<string | null> {
  const hostname = new URL(site).hostname.replace(/^www\./, "");
  const known = forgeServices.find(({ addresses }) => addresses.site === hostname);
  if (known) return known.name;

  // A forge that follows another's API could pass for it, so it is tried first.
  for (const { name, addresses } of forgeServices.toReversed()) {
    const { path, answer } = addresses.sign;
    const request = { redirect: "manual", signal: AbortSignal.timeout(10_000) } as const;
    const response = await fetch(apiUrlOfSite(name, site) + path, request).catch(() => null);
    const body = await response?.text().catch(() => "");
    if (response?.status !== 404 && body?.startsWith("{") && answer.test(body)) return name;
  }
  return null;
}
