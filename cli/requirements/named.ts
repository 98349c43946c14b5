import type { Command } from "commander";
import { clientCommand } from "../client/command.ts";
import { type ProjectOptions, projectOption } from "./project.ts";

/** Adds a verb about one requirement, which is named by id, `REQ-12` or key. */
export function requirementCommand(parent: Command, usage: string, description: string): Command {
  return clientCommand(parent, usage, description).option(...projectOption);
}

export function qualified(name: string, { project }: ProjectOptions): string {
  return project ? `${project}:${name}` : name;
}

export function requirementPath(name: string, options: ProjectOptions, below = ""): string {
  return `/requirements/${encodeURIComponent(qualified(name, options))}${below}`;
}
