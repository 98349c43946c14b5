import { type SQL, sql } from "drizzle-orm";
import type { Database } from "../database.ts";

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
