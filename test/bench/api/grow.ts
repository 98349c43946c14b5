import { globSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { openDatabase } from "../../../adapters/platform/database.ts";
import { momentDigits, newId, periodOf } from "../../../adapters/platform/ids.ts";
import { addSpan } from "../../../adapters/review/examine/spans.ts";

const yearMs = 365 * 86_400_000;
const momentMs = 36 ** (11 - momentDigits) / 1000;
const momentsApart = (copies) => Math.floor(yearMs / copies / momentMs);
const awaitingApproval = 30;
/** Enough for the first page of any list. */
const copiesWithBlobs = 60;

function openRecords(dataFolder) {
  const [file] = globSync(join(dataFolder, "d1/*/*.sqlite")).filter(
    (path) => !path.endsWith("metadata.sqlite"),
  );
  return new DatabaseSync(file);
}

/** The new ids in these rows that are no row's own, such as those of events in a bundle. */
function unlisted(rows, all) {
  const listed = new Set(all.map(({ row }) => row.id));
  const recent = new RegExp(`\\b[a-z]{3}_${newId("").slice(1, 3)}[0-9a-z]{25}\\b`, "g");
  const texts = rows.flatMap(({ row }) =>
    Object.values(row).filter((one) => typeof one === "string"),
  );
  return new Set(texts.join(" ").match(recent)).difference(listed);
}

/** Every row that holds one of these ids, or the id of such a row, whatever its table and columns. */
function restingOn(db, seeds) {
  const tables = db
    .prepare("select name from sqlite_master where type = 'table' and name not glob '_cf_*'")
    .all();
  const all = tables.flatMap(({ name }) =>
    db
      .prepare(`select * from "${name}"`)
      .all()
      .map((row) => ({ table: name, row })),
  );
  const ids = new Set(seeds);
  for (let known = 0; ; ) {
    const rows = all.filter(({ row }) => Object.values(row).some((value) => ids.has(value)));
    for (const { row } of rows) if (/^[a-z]+_\w{12,}$/.test(row.id)) ids.add(row.id);
    if (ids.size === known) return { rows, ids: [...ids, ...unlisted(rows, all)] };
    known = ids.size;
  }
}

const momentIn = (id) => id.substr(id.indexOf("_") + 1, momentDigits);

/** The moment at which ids start, so many moments earlier. */
function earlier(moment, by) {
  const all = 36 ** momentDigits;
  return ((Number.parseInt(moment, 36) - by + all) % all).toString(36).padStart(momentDigits, "0");
}

/** Fills `copies` with a row for each copy: its number, its age, and each moment at that age. */
function planCopies(db, moments, count) {
  db.exec(`drop table if exists temp.copies;
    create temp table copies (n integer primary key, age, ${moments.map((_, at) => `m${at}`)})`);
  const insert = db.prepare(`insert into copies values (?, ?, ${moments.map(() => "?")})`);
  for (let n = 1; n <= count; n++) {
    const by = (count + 1 - n) * momentsApart(count);
    insert.run(n, BigInt(Math.round(by * momentMs)), ...moments.map((one) => earlier(one, by)));
  }
}

const quoted = (text) => `'${text.replaceAll("'", "''")}'`;

function literal(value) {
  if (value instanceof Uint8Array) return `x'${Buffer.from(value).toString("hex")}'`;
  return typeof value === "string" ? quoted(value) : String(value);
}

/** Inserts one row's copies. A column that SQLite says must be unique is made so, and tried again. */
function insertCopies(db, table, values, where) {
  const varied = new Set();
  for (;;) {
    try {
      const selected = Object.values(values);
      return db.exec(`insert into "${table}" select ${selected} from copies where ${where}`);
    } catch (error) {
      const column = /^UNIQUE constraint failed: .*\.(\w+)$/.exec(error.message)?.[1];
      if (!column || varied.has(column)) throw new Error(`cannot copy ${table}: ${error.message}`);
      varied.add(column);
      const { most } = db.prepare(`select max("${column}") as most from "${table}"`).get();
      values[column] = typeof most === "number" ? `${most} + n` : `${values[column]} || '-' || n`;
    }
  }
}

/** Copies rows over a year, oldest first, with each of their own ids and times moved back. */
function copyRows(db, { rows, ids }, count, { where = {}, columns = () => undefined } = {}) {
  const moments = [...new Set(ids.map(momentIn))];
  planCopies(db, moments, count);
  const ownId = new RegExp(`(${ids.join("|")})`);
  const moved = (id) => {
    const [before, after] = [id.indexOf("_") + 1, id.indexOf("_") + 1 + momentDigits];
    const moment = `m${moments.indexOf(momentIn(id))}`;
    return `${quoted(id.slice(0, before))} || ${moment} || ${quoted(id.slice(after))}`;
  };
  const copied = (name, value) => {
    if (name === "due_at") return "null";
    if (name.endsWith("_at") && typeof value === "number") return `${value} - age`;
    if (typeof value !== "string") return literal(value);
    const inPeriod = ids.find((id) => periodOf(id) === value);
    if (inPeriod) return `substr(${moved(inPeriod)}, 1, ${value.length})`;
    const parts = value.split(ownId).map((part, at) => (at % 2 ? moved(part) : quoted(part)));
    return parts.join(" || ");
  };

  for (const { table, row } of rows) {
    const values = Object.entries(row).map(([name, value]) => [
      name,
      columns(table, name, literal(value)) ?? copied(name, value),
    ]);
    insertCopies(db, table, Object.fromEntries(values), where[table] ?? "true");
  }
}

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
  const db = openRecords(dataFolder);
  db.exec(
    "pragma foreign_keys = off; pragma synchronous = off; pragma cache_size = -2000000; begin",
  );
  // Triggers that keep counts stay. Those that guard would refuse rows which skip their history.
  const triggers = db
    .prepare("select name, sql from sqlite_master where type = 'trigger' and sql like '%raise%'")
    .all();
  for (const { name } of triggers) db.exec(`drop trigger ${name}`);

  const one = (query, ...values) => Object.values(db.prepare(query).get(...values))[0];
  const [pull, requirement, audited] = [
    [ids.items],
    [verifiedId, one("select item_id from requirements where id = ?", verifiedId)],
    [one("select min(id) from audit_events")],
  ].map((seeds) => restingOn(db, seeds));

  const withProblems = "n % 5 = 0";
  copyRows(db, pull, pullRequests, {
    where: { observations: withProblems, feedback: withProblems },
    columns(table, name, value) {
      if (name === "developer_id")
        return `iif(n / 5 % ${developers} = 0, ${value}, cast(1000 + n / 5 % ${developers} as text))`;
      if (table === "feedback" && name === "status")
        return `iif(n > ${pullRequests - 5 * awaitingApproval}, ${value}, 'delivered')`;
    },
  });
  copyRows(db, requirement, requirements);
  copyRows(db, audited, requirements);
  db.exec(`update requirement_numbers set last = last + ${requirements}`);

  for (const { sql } of triggers) db.exec(sql);
  db.exec("commit; pragma wal_checkpoint(truncate)");
  const size = {
    items: one("select count(*) from items"),
    reviews: one("select count(*) from reviews"),
    requirements: one("select count(*) from requirements"),
    megabytes: Math.round((one("pragma page_count") * one("pragma page_size")) / 1e6),
  };
  db.close();
  return { size, pullIds: pull.ids };
}

/** Gives the newest copies their blobs, and has the product build what its sweep would have by now. */
export async function finishGrowth(server, workspaceId, pullIds, { pullRequests }) {
  const bucket = await server.bucket();
  const { objects } = await bucket.list();
  const starts = pullIds.map((id) => id.slice(0, id.indexOf("_") + 1 + momentDigits));
  const ownStart = new RegExp(starts.join("|"), "g");
  for (const { key } of objects.filter(({ key }) => pullIds.some((id) => key.includes(id)))) {
    const bytes = Buffer.from(await (await bucket.get(key)).arrayBuffer()).toString("latin1");
    for (let back = 1; back <= copiesWithBlobs; back++) {
      const by = back * momentsApart(pullRequests);
      const moved = (text) =>
        text.replaceAll(ownStart, (id) => id.slice(0, -momentDigits) + earlier(momentIn(id), by));
      await bucket.put(moved(key), new Uint8Array(Buffer.from(moved(bytes), "latin1")));
    }
  }

  const db = openDatabase({ RECORDS: await server.database() });
  while ((await addSpan(db, workspaceId)).meta.changes > 0);
}
