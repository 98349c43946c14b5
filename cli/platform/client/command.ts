import type { Command } from "commander";
import type { Page } from "../../../core/platform/api/shapes.ts";
import { type Cell, printable, printJson, printTable } from "../terminal.ts";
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

/** Every row for programs; for people, the first page as a table. */
export async function showList<Row>(
  options: ClientOptions,
  path: string,
  cells: (row: Row) => Record<string, Cell>,
  whenEmpty = "None.",
): Promise<void> {
  const client = clientFor(options);
  if (options.json) return printJson(await Array.fromAsync(client.list<Row>(path)));

  const { data, next } = await client.get<Page<Row>>(path);
  printTable(data.map(cells), whenEmpty);
  if (next) console.error(`These are the first ${data.length}. --json gives them all.`);
}

/** The reply itself for programs, or its lines for people. */
export function show<Reply>(
  options: ClientOptions,
  reply: Reply,
  lines: (reply: Reply) => (string | false | null | undefined)[],
): void {
  if (options.json) printJson(reply);
  else
    console.log(
      printable(
        lines(reply)
          .filter((line) => typeof line === "string")
          .join("\n"),
      ),
    );
}
