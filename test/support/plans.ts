import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { root } from "../../cli/platform/launch/build.js";

/** Tables with a row for each workspace or model at most, which only the operator's lists read whole. */
const small = [
  "workspaces",
  "models",
  "deletions",
  "browser_faults",
  "sqlite_master",
  "d1_migrations",
];

/** The statements that SQLite would answer by reading a whole table or index. */
export function fullScans(statements) {
  const db = new DatabaseSync(":memory:");
  const folder = join(root, "migrations");
  for (const name of readdirSync(folder).filter((file) => file.endsWith(".sql"))) {
    db.exec(readFileSync(join(folder, name), "utf8"));
  }
  db.exec("create table d1_migrations (name text)");
  const tables = db.prepare("select name from sqlite_master where type = 'table'").all();
  const large = new Set(tables.map(({ name }) => name).filter((name) => !small.includes(name)));
  const partial = db
    .prepare("select name from sqlite_master where type = 'index' and sql like '% WHERE %'")
    .all();

  return statements.flatMap(([sql, values]) => {
    if (!/^\s*(select|with|update|delete|insert)/i.test(sql)) return [];
    const plan = db.prepare(`explain query plan ${sql}`).all(...values);
    const scans = plan
      .map(({ detail }) => detail)
      .filter((step) => large.has(/^SCAN (\w+)/.exec(step)?.[1]))
      .filter((step) => !partial.some(({ name }) => step.endsWith(name)));
    return scans.length > 0
      ? {
          scans: scans.join("; "),
          sql: sql.replace(/select .*? from/s, "select … from").slice(0, 300),
        }
      : [];
  });
}
