import { and, asc, desc, getTableColumns, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import { type Cursor, type Page, type PageQuery, writeCursor } from "../../core/api/page.ts";
import type { Database } from "./database.ts";

interface Listing<Row> {
  where: SQL | undefined;
  /** Columns that order the rows and together are unique. An index must serve `where`, then these. */
  by: (keyof Row & string)[];
  oldestFirst?: boolean;
}

/** One page by keyset, newest first unless told otherwise, at a cost that depth does not change. */
export async function readPage<Table extends SQLiteTable>(
  db: Database,
  table: Table,
  { where, by, oldestFirst = false }: Listing<Table["$inferSelect"]>,
  { cursor, limit }: PageQuery,
): Promise<Page<Table["$inferSelect"]>> {
  const all: Record<string, SQLiteColumn> = getTableColumns(table);
  const columns = by.flatMap((name) => all[name] ?? []);
  const values = columns.map((_, index) => cursor?.[index] ?? null);
  const after = cursor && sql`${columns} ${sql.raw(oldestFirst ? ">" : "<")} ${values}`;

  const rows = (await db
    .select()
    .from(table as SQLiteTable)
    .where(and(where, after))
    .orderBy(...columns.map(oldestFirst ? asc : desc))
    .limit(limit + 1)) as Table["$inferSelect"][];

  const last = rows.length > limit ? rows[limit - 1] : undefined;
  const next = last ? writeCursor(by.map((name) => last[name]) as Cursor) : null;
  return { data: rows.slice(0, limit), next };
}
