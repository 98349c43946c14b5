import type { Command } from "commander";
import { ApiClient } from "./client.ts";
import { currentLogin } from "./login.ts";

export interface ClientOptions {
  workspace?: string;
  json?: boolean;
}

/** Adds a verb that talks to a server, with the options that all such verbs take. */
export function clientCommand(parent: Command, usage: string, description: string): Command {
  return parent
    .command(usage)
    .description(description)
    .option("--workspace <slug>", "another workspace than the stored login's")
    .option("--json", "print JSON for programs");
}

export function clientFor(options: ClientOptions): ApiClient {
  return new ApiClient(currentLogin(options.workspace));
}
