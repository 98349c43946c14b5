import { type SQL, sql } from "drizzle-orm";
import type { StoredRow } from "../../core/operations/archive.ts";
import { archiveLimits } from "../../core/platform/limits.ts";
import type { Env } from "../platform/bindings.ts";
import type { Database } from "../platform/database.ts";
import { encrypt } from "../platform/encryption.ts";
import { newSecret } from "../platform/ids.ts";

/** What proves who someone is, and what only a live deployment can use. */
const neverExported = [
  "tokens",
  "receipts",
  "sessions",
  "sign_in_links",
  "passkeys",
  "constat_links",
];

export interface TenantTable {
  name: string;
  columns: { name: string; required: boolean }[];
}

interface Described {
  name: string;
  columns: string;
  parents: string;
}

/** Every table that holds a workspace's records, read from the schema itself, parents first. */
export async function tenantTables(db: Database): Promise<TenantTable[]> {
  const described = await db.all<Described>(sql`
    select t.name,
      (select json_group_array(json_object('name', name, 'required', "notnull"))
        from pragma_table_info(t.name)) as columns,
      (select json_group_array("table") from pragma_foreign_key_list(t.name)) as parents
    from sqlite_master t
    where t.type = 'table' and instr(t.sql, '\`workspace_id\`') > 0
    order by t.name`);
  const byName = new Map(described.map((table) => [table.name, table]));

  const ordered: TenantTable[] = [];
  const visit = (name: string): void => {
    const table = byName.get(name);
    if (!table || neverExported.includes(name)) return;
    byName.delete(name);
    for (const parent of JSON.parse(table.parents)) visit(parent);
    ordered.push({ name, columns: JSON.parse(table.columns) });
  };
  for (const { name } of described) visit(name);
  return ordered;
}

export async function appliedMigrations(db: Database): Promise<string[]> {
  const rows = await db.all<{ name: string }>(sql`select name from d1_migrations order by name`);
  return rows.map(({ name }) => name);
}

export function isCredential(column: string): boolean {
  return column.startsWith("encrypted_");
}

export function columnList(columns: { name: string }[]): SQL {
  return sql.join(
    columns.map(({ name }) => sql.identifier(name)),
    sql`, `,
  );
}

/** A page of a workspace's rows after a rowid, without their credentials. */
export async function readRows(
  db: Database,
  { name, columns }: TenantTable,
  workspaceId: string,
  after: number,
): Promise<{ rows: StoredRow[]; next: number | null }> {
  const shown = columns.filter((column) => !isCredential(column.name));
  const size = sql.join(
    shown.map((column) => sql`coalesce(length(${sql.identifier(column.name)}), 0)`),
    sql` + `,
  );
  // Walking by rowid reads the table once in all; the workspace's index would sort it for each page.
  const rows = await db.all<StoredRow & { _place: number }>(sql`
    select _place, ${columnList(shown)} from (
      select *, sum(_size) over (order by _place) - _size as _before from (
        select rowid as _place, ${size} as _size, ${columnList(shown)} from ${sql.identifier(name)}
        where +workspace_id = ${workspaceId} and rowid > ${after}
        order by rowid limit ${archiveLimits.rowsPerPage}
      )
    ) where _before < ${archiveLimits.charactersPerPage} order by _place`);
  return { rows: rows.map(({ _place, ...row }) => row), next: rows.at(-1)?._place ?? null };
}

/**
 * Inserts exported rows as they are. The table's triggers judge new work and keep counts, and these
 * rows passed them once already, so they are lifted. That is inside the batch: nobody else sees it.
 */
export async function writeRows(
  env: Env,
  db: Database,
  { name, columns }: TenantTable,
  workspaceId: string,
  rows: StoredRow[],
): Promise<void> {
  const triggers = await db.all<{ name: string; sql: string }>(
    sql`select name, sql from sqlite_master where type = 'trigger' and tbl_name = ${name}`,
  );
  // A credential that must be there becomes one that nobody knows, until an admin replaces it.
  const unknown = await encrypt(env, newSecret("unset"));
  const insert = env.RECORDS.prepare(
    `insert into "${name}" (${columns.map((column) => `"${column.name}"`)})
     values (${columns.map(() => "?")}) on conflict do nothing`,
  );
  const stored = (row: StoredRow, column: TenantTable["columns"][0]): unknown => {
    if (isCredential(column.name)) return column.required ? unknown : null;
    return column.name === "workspace_id" ? workspaceId : (row[column.name] ?? null);
  };

  await env.RECORDS.batch([
    ...triggers.map((trigger) => env.RECORDS.prepare(`drop trigger "${trigger.name}"`)),
    ...rows.map((row) => insert.bind(...columns.map((column) => stored(row, column)))),
    ...triggers.map((trigger) => env.RECORDS.prepare(trigger.sql)),
  ]);
}
