import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Miniflare } from "miniflare";
import { root } from "../../platform/launch/build.js";
import { CliError } from "../../platform/terminal.ts";

const name = "migrator";
const key = randomUUID();

/** A worker that runs SQL for this process alone. Miniflare's own D1 proxy takes half a second to start. */
export function migratorOptions({
  d1Databases,
  compatibilityDate,
}: Record<string, unknown>): object {
  const script = `export default {
    async fetch(request, { RECORDS, KEY }) {
      if (request.headers.get("authorization") !== KEY) return new Response(null, { status: 401 });
      const statements = (await request.json()).map((sql) => RECORDS.prepare(sql));
      return RECORDS.batch(statements).then(
        (results) => Response.json(results.at(-1).results),
        (error) => new Response(error.message, { status: 500 }),
      );
    },
  };`;
  const socket = { unsafeDirectSockets: [{ host: "127.0.0.1", port: 0 }] };
  return {
    name,
    script,
    modules: true,
    d1Databases,
    compatibilityDate,
    bindings: { KEY: key },
    ...socket,
  };
}

/** Runs the statements as one transaction, and gives the last one's rows. */
async function run<Row>(miniflare: Miniflare, statements: string[]): Promise<Row[]> {
  const response = await fetch(await miniflare.unsafeGetDirectURL(name), {
    method: "POST",
    headers: { authorization: key },
    body: JSON.stringify(statements),
  });
  if (!response.ok) throw new CliError(`The records cannot be migrated: ${await response.text()}`);
  return (await response.json()) as Row[];
}

/** Gives the names of the migrations that a database has had. The table is the one that Wrangler keeps. */
export const listApplied = [
  "CREATE TABLE IF NOT EXISTS d1_migrations (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL)",
  "SELECT name FROM d1_migrations",
];

/** What is new in `migrations/`, each followed by its record. To be run as one transaction. */
export function pendingSql(rows: { name: string }[]): string[] {
  const folder = join(root, "migrations");
  const known = readdirSync(folder).filter((file) => file.endsWith(".sql"));
  const applied = rows.map((row) => row.name);
  const unknown = applied.find((file) => !known.includes(file));
  if (unknown) throw new CliError(`This state is from a newer Assay (${unknown}). Upgrade first.`);

  const pending = known.filter((file) => !applied.includes(file)).sort();
  return pending.flatMap((file) => [
    readFileSync(join(folder, file), "utf8").trim(),
    `INSERT INTO d1_migrations (name) VALUES ('${file}');`,
  ]);
}

export async function migrate(miniflare: Miniflare): Promise<void> {
  const statements = pendingSql(await run(miniflare, listApplied));
  if (statements.length > 0) await run(miniflare, statements);
}
