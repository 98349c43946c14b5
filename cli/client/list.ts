import type { Page } from "../../core/api/page.ts";
import { type Cell, printJson, printTable } from "../terminal/output.ts";
import { type ClientOptions, clientFor } from "./command.ts";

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
