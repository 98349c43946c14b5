import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Miniflare } from "miniflare";
import { root } from "../launch/build.js";
import { CliError } from "../terminal/error.ts";

/** Applies what is new in `migrations/` as one transaction, and records it as Wrangler does. */
export async function migrate(miniflare: Miniflare): Promise<void> {
  const folder = join(root, "migrations");
  const known = readdirSync(folder).filter((name) => name.endsWith(".sql"));
  const db = await miniflare.getD1Database("RECORDS");
  await db.exec(
    "CREATE TABLE IF NOT EXISTS d1_migrations (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL)",
  );

  const applied = (await db.prepare("SELECT name FROM d1_migrations").raw<[string]>()).flat();
  const unknown = applied.find((name: string) => !known.includes(name));
  if (unknown) throw new CliError(`This state is from a newer Assay (${unknown}). Upgrade first.`);

  const pending = known.filter((name) => !applied.includes(name)).sort();
  if (pending.length === 0) return;

  // Each `prepare` is a round trip to workerd, so a whole file goes as one.
  await db.batch(
    pending.map((name) => {
      const recorded = `INSERT INTO d1_migrations (name) VALUES ('${name}');`;
      return db.prepare(`${readFileSync(join(folder, name), "utf8")}\n${recorded}`);
    }),
  );
}
