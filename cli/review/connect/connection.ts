import picomatch from "picomatch";
import {
  apiUrlOf,
  apiUrlOfSite,
  detectForge,
  readAddress,
  withoutPage,
} from "../../../adapters/forges/addresses.ts";
import { tokenDigestOf } from "../../../core/forges/access.ts";
import type { FoundRepositories } from "../../../core/forges/setup.ts";
import type { ApiClient } from "../../platform/client/client.ts";
import { CliError, readSecret } from "../../platform/terminal.ts";

export interface Connection {
  id: string;
  forge: string;
  apiUrl: string;
  webhookUrl: string;
  credential: "app" | "token" | "none";
  tokenDigest: string | null;
  brokenAt: string | null;
}

export interface ConnectionOptions {
  forge?: string;
  apiUrl?: string;
  connection?: string;
}

export interface Reached extends FoundRepositories {
  connection: Connection;
  /** Set if this run made the connection: the token that it was made with. */
  newToken: string | null;
  /** The repository or owner that the address named. */
  path: string;
}

async function forgeAt(site: string, options: ConnectionOptions): Promise<[string, string]> {
  const forge = options.forge ?? (await detectForge(site));
  if (!forge)
    throw new CliError(`${site} does not answer as a forge that Assay knows. Give --forge.`);
  if (options.apiUrl && !URL.canParse(options.apiUrl))
    throw new CliError("--api-url is no address.");
  return [forge, (options.apiUrl && apiUrlOf(forge, options.apiUrl)) || apiUrlOfSite(forge, site)];
}

async function chooseConnection(
  api: ApiClient,
  site: string,
  options: ConnectionOptions,
): Promise<Pick<Reached, "connection" | "newToken">> {
  if (options.connection) {
    const connection = await api.get<Connection>(
      `/connections/${encodeURIComponent(options.connection)}`,
    );
    return { connection, newToken: null };
  }

  const [forge, apiUrl] = await forgeAt(site, options);
  const all = await Array.fromAsync(api.list<Connection>("/connections"));
  const here = all.filter((connection) => connection.apiUrl === apiUrl);
  const [only, another] = here.filter(({ brokenAt }) => brokenAt === null);
  const asks = !only || !process.stdin.isTTY;
  const token = process.env.ASSAY_FORGE_TOKEN || (asks && (await readSecret(`Token for ${site}`)));
  if (token) {
    const same = here.find(({ tokenDigest }) => tokenDigest === tokenDigestOf(token));
    // An imported connection knows which token it had, and no longer holds it.
    if (same?.credential === "none") {
      const connection = await api.call<Connection>("PATCH", `/connections/${same.id}`, {
        token,
        check: true,
      });
      return { connection, newToken: null };
    }
    if (same) return { connection: same, newToken: null };
    return {
      connection: await api.post("/connections", { forge, apiUrl, token }),
      newToken: token,
    };
  }

  if (!only)
    throw new CliError("Give the forge's token on standard input or in ASSAY_FORGE_TOKEN.");
  if (another)
    throw new CliError(`Name one with --connection, such as ${only.id} or ${another.id}.`);
  return { connection: only, newToken: null };
}

/** A token that has just reached a project takes the place of a rejected one, or of none. */
export async function mendConnection(
  api: ApiClient,
  id: string,
  token: string | null,
): Promise<Connection> {
  const connection = await api.get<Connection>(`/connections/${id}`);
  const { credential, brokenAt } = connection;
  const mends =
    token !== null && (credential === "none" || (credential === "token" && brokenAt !== null));
  return mends ? api.call("PATCH", `/connections/${id}`, { token }) : connection;
}

/** Takes back a connection that this run made and has no use for, with the token that it holds. */
export async function undoConnection(
  api: ApiClient,
  { connection, newToken }: Pick<Reached, "connection" | "newToken">,
): Promise<void> {
  if (newToken) await api.call("DELETE", `/connections/${connection.id}`);
}

/** Finds or makes the connection for an address, and proves it by listing what the address names. */
export async function reach(
  api: ApiClient,
  url: string,
  options: ConnectionOptions,
): Promise<Reached> {
  const address = readAddress(url);
  if (!address) {
    throw new CliError(
      "Give the address of a repository or organisation, such as https://HOST/acme/shop.",
    );
  }

  const chosen = await chooseConnection(api, address.site, options);
  const { id, forge, apiUrl } = chosen.connection;
  // A forge may be served below a folder, which is no part of a repository's path.
  const folder = new URL(apiUrl).pathname.replace(/^\/|api\/v\d+$/g, "");
  const below = address.path.startsWith(folder) ? address.path.slice(folder.length) : address.path;
  const path = withoutPage(forge, below);
  try {
    const query = new URLSearchParams({ path });
    return {
      ...chosen,
      path,
      ...(await api.get<FoundRepositories>(`/connections/${id}/repositories?${query}`)),
    };
  } catch (error) {
    await undoConnection(api, chosen);
    throw error;
  }
}

type Found = FoundRepositories["repositories"][number];

export interface Connected {
  slug: string;
  repository: string;
  connectionId: string;
  made: boolean;
}

/** A repository that was named is taken as it is. Of an owner's, archived ones are left out. */
export function chooseRepositories({ repositories, path }: Reached, globs = ["**"]): Found[] {
  const below = (found: Found): boolean =>
    found.path.toLowerCase().startsWith(`${path.toLowerCase()}/`);
  const matches = picomatch(globs, { nocase: true, dot: true });
  return repositories.filter((found) => {
    if (!below(found)) return true;
    const names = [
      found.path.slice(path.length + 1),
      found.path,
      found.path.split("/").at(-1) ?? "",
    ];
    return !found.archived && names.some((name) => matches(name));
  });
}

/** The repository's name, with as much of its path before it as makes it one of a kind. */
function freeSlug({ path, id }: Found, taken: Set<string>): string {
  const parts = path.toLowerCase().split("/");
  const names = parts.map((_, index) => parts.slice(-1 - index).join("-"));
  const slugs = [...names, `${names[0]}-${id}`].map((name) =>
    name
      .replaceAll(/[^a-z0-9._-]/g, "-")
      .slice(-63)
      .replace(/^[._-]+/, ""),
  );
  return slugs.find((slug) => slug && !taken.has(slug)) ?? `repository-${id}`;
}

export async function makeProjects(
  api: ApiClient,
  connectionId: string,
  repositories: Found[],
): Promise<Connected[]> {
  const projects = await Array.fromAsync(
    api.list<{ slug: string; connectionId: string }>("/projects"),
  );
  const taken = new Set(projects.map(({ slug }) => slug));

  const connected: Connected[] = [];
  for (const found of repositories) {
    const { id: repositoryId, path: repository } = found;
    const known = projects.find(({ slug }) => slug === found.project);
    const slug = known?.slug ?? freeSlug(found, taken);
    taken.add(slug);
    if (!known) await api.post("/projects", { slug, connectionId, repository, repositoryId });
    connected.push({
      slug,
      repository,
      connectionId: known?.connectionId ?? connectionId,
      made: !known,
    });
  }
  return connected;
}
