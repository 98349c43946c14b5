import { globSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";

const yearMs = 365 * 86_400_000;
const awaitingApproval = 30;
const ownIds = [
  "id",
  "item_id",
  "review_id",
  "requirement_id",
  "attempt_id",
  "verdict_id",
  "key",
  "call_id",
];

/**
 * Copies a reviewed pull request and a sealed requirement, with all that rests on them, straight
 * into a stopped server's D1: through the API it would take hours. Copies spread over a year and
 * over the developers. One pull request in five has problems, and the newest of those await approval.
 */
export function growWorkspace(
  dataFolder,
  { ids, verifiedId },
  { pullRequests, requirements, developers },
) {
  const [file] = globSync(join(dataFolder, "d1/*/*.sqlite")).filter(
    (path) => !path.endsWith("metadata.sqlite"),
  );
  const db = new DatabaseSync(file);
  db.exec(
    "pragma foreign_keys = off; pragma synchronous = off; pragma cache_size = -2000000; begin",
  );
  const triggers = db.prepare("select name, sql from sqlite_master where type = 'trigger'").all();
  for (const { name } of triggers) db.exec(`drop trigger ${name}`);

  function copy(table, where, count, changes = {}) {
    const copied = ({ name }) => {
      if (changes[name]) return changes[name];
      if (ownIds.includes(name))
        return `substr("${name}", 1, 4) || printf('0%07d', n) || substr("${name}", 5)`;
      if (name === "developer_id")
        return `iif(n % ${developers} = 0, developer_id, 1000 + n % ${developers})`;
      return name.endsWith("_at")
        ? `"${name}" - (${count} - n) * ${Math.floor(yearMs / count)}`
        : `"${name}"`;
    };
    const values = db.prepare(`pragma table_info(${table})`).all().map(copied);
    db.exec(`
      create temp table original as select * from ${table} where ${where};
      with recursive copies(n) as (select 1 union all select n + 1 from copies where n < ${count})
      insert or ignore into ${table} select ${values} from copies cross join original;
      drop table original`);
  }

  const ofPull = `item_id = '${ids.items}'`;
  copy("items", `id = '${ids.items}'`, pullRequests, { due_at: "null" });
  for (const table of ["item_events", "occasions", "reviews", "compositions"])
    copy(table, ofPull, pullRequests);
  copy("observation_packs", ofPull, pullRequests);
  copy("observations", ofPull, Math.ceil(pullRequests / 5));
  copy("feedback", ofPull, Math.ceil(pullRequests / 5), {
    status: `iif(n > ${Math.ceil(pullRequests / 5) - awaitingApproval}, status, 'delivered')`,
  });
  copy("model_calls", `subject_id = '${ids.reviews}'`, pullRequests);
  copy("audit_events", "name = 'workspace.created'", requirements);

  const ofRequirement = `requirement_id = '${verifiedId}'`;
  const itsItem = `(select item_id from requirements where id = '${verifiedId}')`;
  const numbered = { number: "10 + n" };
  copy("item_events", `item_id = ${itsItem}`, requirements);
  copy("items", `id = ${itsItem}`, requirements, { due_at: "null" });
  copy("requirements", `id = '${verifiedId}'`, requirements, numbered);
  for (const table of ["approvals", "attempts", "verdicts", "releases"])
    copy(table, ofRequirement, requirements);
  copy("constats", ofRequirement, requirements, { number: "1 + n", digest: "printf('%064d', n)" });
  db.exec(`
    update requirement_numbers set last = 10 + ${requirements};
    update requirement_counts set count = count + ${requirements} where state = 'verified'`);

  for (const { sql } of triggers) db.exec(sql);
  db.exec("commit; pragma wal_checkpoint(truncate)");
  const count = (table) => db.prepare(`select count(*) as n from ${table}`).get().n;
  const size = {
    items: count("items"),
    observations:
      count("observations") +
      db.prepare("select total(json_array_length(members)) as n from observation_packs").get().n,
    requirements: count("requirements"),
  };
  db.close();
  return size;
}
