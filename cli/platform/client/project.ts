import { type Command, Option } from "commander";
import type { Page } from "../../../core/platform/api/shapes.ts";
import { CliError } from "../terminal.ts";
import type { ApiClient } from "./client.ts";
import { type ClientOptions, clientCommand } from "./command.ts";

export interface ProjectOptions extends ClientOptions {
  project?: string;
  /** Nobody named `project`: it is the one whose repository this clone is of. */
  fromClone?: boolean;
  allProjects?: boolean;
}

/** Before a verb that has this option runs, `cli/forges/project.ts` gives it its default. */
export class ProjectOption extends Option {
  constructor() {
    super("--project <slug>", "by default this clone's, or the only one");
  }
}

/** Adds a verb that is about one project. */
export function projectCommand(parent: Command, usage: string, description: string): Command {
  return clientCommand(parent, usage, description).addOption(new ProjectOption());
}

/** Adds a verb that covers one project in its clone, and elsewhere all of them. */
export function listingCommand(parent: Command, usage: string, description: string): Command {
  return projectCommand(parent, usage, description).addOption(
    new Option("--all-projects", "not only this clone's").conflicts("project"),
  );
}

/** The project that was named or is the clone's, or else the only one that the token reaches. */
export async function projectOf(client: ApiClient, { project }: ProjectOptions): Promise<string> {
  if (project) return project;

  const { data } = await client.get<Page<{ slug: string }>>("/projects");
  const [only, another] = data;
  if (!only) throw new CliError("This workspace has no project yet. `assay connect` adds one.");
  if (!another) return only.slug;
  throw new CliError(
    `Name one with --project, or run this in its clone: ${data.map(({ slug }) => slug).join(", ")}`,
  );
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
