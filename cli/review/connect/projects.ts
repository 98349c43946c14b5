import picomatch from "picomatch";
import type { FoundRepositories } from "../../../core/forges/setup.ts";
import type { ApiClient } from "../../platform/client/client.ts";
import type { Reached } from "./connection.ts";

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
