import type { Page } from "../../../core/platform/api/shapes.ts";
import { CliError } from "../terminal.ts";
import type { ApiClient } from "./client.ts";
import type { ClientOptions } from "./command.ts";

export interface ProjectOptions extends ClientOptions {
  project?: string;
}

export const projectOption = ["--project <slug>", "needed if there are several"] as const;

/** The project that was named, or else the only one that the token reaches. */
export async function projectOf(client: ApiClient, { project }: ProjectOptions): Promise<string> {
  if (project) return project;

  const { data } = await client.get<Page<{ slug: string }>>("/projects");
  const [only, another] = data;
  if (!only) throw new CliError("This workspace has no project yet.");
  if (!another) return only.slug;
  throw new CliError(`Name one with --project: ${data.map(({ slug }) => slug).join(", ")}`);
}

export function projectPath(slug: string, below = ""): string {
  return `/projects/${encodeURIComponent(slug)}${below}`;
}

export function withQuery(
  path: string,
  query: Record<string, string | number | undefined>,
): string {
  const given = Object.entries(query).flatMap(([name, value]): [string, string][] =>
    value === undefined ? [] : [[name, String(value)]],
  );
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}
