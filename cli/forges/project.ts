import type { Command } from "commander";
import { type ApiClient, ApiError } from "../platform/client/client.ts";
import { clientFor } from "../platform/client/command.ts";
import { type ProjectOptions, projectPath } from "../platform/client/project.ts";
import { gitLine } from "../platform/git.ts";
import { CliError } from "../platform/terminal.ts";

interface Listed {
  slug: string;
  repository: string | null;
}

/** Where a clone fetches from, `origin` first. None outside a clone. */
export async function remoteUrls(folder: string): Promise<string[]> {
  const listed = await gitLine(folder, "remote", "--verbose").catch(() => "");
  return listed
    .split("\n")
    .map((line) => line.split(/\s/))
    .filter(([, , use]) => use === "(fetch)")
    .toSorted(([a], [b]) => Number(b === "origin") - Number(a === "origin"))
    .map(([, url = ""]) => url);
}

/**
 * The project of the first address that is one's, among several. The host only settles a tie,
 * since a remote may name it by an SSH alias.
 */
export async function projectAt(client: ApiClient, urls: string[]): Promise<string | null> {
  const projects = await Array.fromAsync(client.list<Listed>("/projects"));
  if (projects.length < 2) return null;

  const { apiUrlOfSite, readAddress } = await import("../../adapters/forges/addresses.ts");
  for (const { site, path } of urls.flatMap((url) => readAddress(url) ?? [])) {
    const wanted = `/${path}`.toLowerCase();
    const alike = projects.filter(
      ({ repository }) => repository && wanted.endsWith(`/${repository}`.toLowerCase()),
    );
    const read = await Promise.all(
      alike.map(({ slug }) =>
        client.get<Listed & { forge: string | null; apiUrl: string | null }>(projectPath(slug)),
      ),
    );
    const same = read.filter(({ repository, apiUrl }) => {
      // A forge may be served below a folder, which is no part of a repository's path.
      const folder = URL.parse(apiUrl ?? "")?.pathname.replace(/api\/v\d+$/, "") ?? "/";
      return [`/${repository}`, folder + repository].some((one) => one.toLowerCase() === wanted);
    });
    const here = same.filter(
      ({ forge, apiUrl }) =>
        forge && URL.parse(apiUrl ?? "")?.hostname === new URL(apiUrlOfSite(forge, site)).hostname,
    );
    const [only, another] = same.length > 1 ? here : same;
    if (only && !another) return only.slug;
  }
  return null;
}

/** Gives a verb the project of the clone that it runs in, unless it was told which. */
export async function adoptClonesProject(verb: Command): Promise<void> {
  const options = verb.opts<ProjectOptions & { repo?: string; dryRun?: boolean }>();
  if (options.project || options.allProjects || options.dryRun) return;
  const urls = await remoteUrls(options.repo ?? ".");
  if (urls.length === 0) return;

  try {
    const project = await projectAt(clientFor(options), urls);
    if (project) verb.setOptionValue("project", project).setOptionValue("fromClone", true);
  } catch (error) {
    // With no login, or a token that lists no projects, the verb says what it lacks. Any other
    // failure must not widen what the verb covers.
    const forbidden = error instanceof ApiError && error.problem.status === 403;
    if (!forbidden && (error instanceof ApiError || !(error instanceof CliError))) throw error;
  }
}
