import { sql } from "drizzle-orm";
import type { StoredRow } from "../../../core/archives/archive.ts";
import { archiveLimits } from "../../../core/limits/archives.ts";
import type { Env } from "../../platform/bindings.ts";
import { encrypt } from "../../platform/encryption.ts";
import { newSecret } from "../../platform/ids.ts";
import type { Database } from "../database.ts";
import { columnList, isCredential, type TenantTable } from "./schema.ts";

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
