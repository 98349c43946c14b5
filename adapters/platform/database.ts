import { and, asc, desc, eq, getTableColumns, inArray, or, type SQL, sql } from "drizzle-orm";
import type { BatchItem, BatchResponse } from "drizzle-orm/batch";
import { type DrizzleD1Database, drizzle } from "drizzle-orm/d1";
import type {
  SelectedFields,
  SQLiteColumn,
  SQLiteTable,
  SQLiteUpdateSetSource,
} from "drizzle-orm/sqlite-core";
import {
  type Cursor,
  type Page,
  type PageQuery,
  writeCursor,
} from "../../core/platform/api/shapes.ts";
import type { Env } from "./bindings.ts";
import { describeError } from "./log.ts";

export type Database = DrizzleD1Database;

/** For records that are partly rows and partly blobs. */
export interface Stores {
  env: Env;
  db: Database;
}

/** A query that is built and not yet run. Awaiting one runs it, so return them in arrays. */
export type Statement = BatchItem<"sqlite">;

const opened = new WeakMap<D1Database, Database>();

/** One instance for each binding, since a new one works out every column's name again. */
export function openDatabase({ RECORDS }: Pick<Env, "RECORDS">): Database {
  const db = opened.get(RECORDS) ?? drizzle(RECORDS, { casing: "snake_case" });
  opened.set(RECORDS, db);
  return db;
}

/** Runs the statements as one transaction. */
export async function commitAll(db: Database, statements: Statement[]): Promise<void> {
  const [first, ...rest] = statements;
  if (first) await db.batch([first, ...rest]);
}

/** Queries that have not run, and what to make of their rows. Several can share one round trip. */
export interface Reading<Value> {
  statements: readonly Statement[];
  interpret(results: unknown[]): Value | Promise<Value>;
}

/** A batch gives rows by their columns' names, so no query here may select two of one name. */
export function reading<const Queries extends readonly Statement[], Value>(
  statements: Queries,
  interpret: (results: BatchResponse<Queries>) => Value | Promise<Value>,
): Reading<Value> {
  return { statements, interpret: (results) => interpret(results as BatchResponse<Queries>) };
}

type ValuesOf<Readings> = {
  -readonly [Place in keyof Readings]: Readings[Place] extends Reading<infer Value> ? Value : never;
};

/** One reading that is made of several. */
export function combined<const Readings extends readonly Reading<unknown>[], Value>(
  readings: Readings,
  interpret: (values: ValuesOf<Readings>) => Value,
): Reading<Value> {
  return {
    statements: readings.flatMap(({ statements }) => statements),
    async interpret(results) {
      const left = [...results];
      const values = readings.map(async (one) =>
        one.interpret(left.splice(0, one.statements.length)),
      );
      return interpret((await Promise.all(values)) as ValuesOf<Readings>);
    },
  };
}

export async function read<Value>(
  db: Database,
  { statements, interpret }: Reading<Value>,
): Promise<Value> {
  const [first, ...rest] = statements;
  return interpret(first ? [...(await db.batch([first, ...rest]))] : []);
}

/** Each reading's value, in one round trip. */
export function readAll<const Readings extends readonly Reading<unknown>[]>(
  db: Database,
  ...readings: Readings
): Promise<ValuesOf<Readings>> {
  return read(
    db,
    combined(readings, (values) => values),
  );
}

/** Whether a write broke the rule: a trigger's message, or a unique index's `table.column`. */
export function violates(error: unknown, rule: string): boolean {
  const message = describeError(error);
  return message.includes("SQLITE_CONSTRAINT") && message.includes(rule);
}

/** `IN` for a list of any length: D1 binds at most 100 parameters, and this binds one. */
export function among(column: SQLiteColumn | SQL, values: readonly (string | number)[]): SQL {
  return sql`${column} in (select value from json_each(${JSON.stringify(values)}))`;
}

/** A filter that applies only when the caller gave its value. */
export function equalIfGiven(column: SQLiteColumn, value: string | undefined): SQL | undefined {
  return value === undefined ? undefined : sql`${column} = ${value}`;
}

interface Listing<Row> {
  where: SQL | undefined;
  /** Columns that order the rows and together are unique. An index must serve `where`, then these. */
  by: (keyof Row & string)[];
  oldestFirst?: boolean;
  /** What a row is made of, if not the table's columns as they are. */
  selected?: SelectedFields;
}

/** One page by keyset, newest first unless told otherwise, at a cost that depth does not change. */
export async function readPage<Table extends SQLiteTable, Row = Table["$inferSelect"]>(
  db: Database,
  table: Table,
  { where, by, oldestFirst = false, selected }: Listing<NoInfer<Row>>,
  { cursor, limit }: PageQuery,
): Promise<Page<NoInfer<Row>>> {
  const all: Record<string, SQLiteColumn> = getTableColumns(table);
  const columns = by.flatMap((name) => all[name] ?? []);
  const values = columns.map((_, index) => cursor?.[index] ?? null);
  const after = cursor && sql`${columns} ${sql.raw(oldestFirst ? ">" : "<")} ${values}`;

  const rows = (await db
    .select(selected ?? all)
    .from(table as SQLiteTable)
    .where(and(where, after))
    .orderBy(...columns.map(oldestFirst ? asc : desc))
    .limit(limit + 1)) as Row[];

  const last = rows.length > limit ? rows[limit - 1] : undefined;
  const next = last ? writeCursor(by.map((name) => last[name]) as Cursor) : null;
  return { data: rows.slice(0, limit), next };
}

const parametersPerStatement = 100;

/** Inserts any number of rows, in as few statements as D1's parameter limit allows. */
export function insertRows<Table extends SQLiteTable>(
  db: Database,
  table: Table,
  rows: Table["$inferInsert"][],
): Statement[] {
  const size = Math.floor(parametersPerStatement / Object.keys(getTableColumns(table)).length);
  return Array.from({ length: Math.ceil(rows.length / size) }, (_, index) =>
    db.insert(table).values(rows.slice(index * size, (index + 1) * size)),
  );
}

/**
 * The workspace's rows. When a narrower filter is given too, the unary plus keeps SQLite off the
 * workspace's index, which would give the order for free and then read every row of it.
 */
export function ownedBy(column: SQLiteColumn, workspaceId: string, narrower?: string): SQL {
  return sql`${sql.raw(narrower === undefined ? "" : "+")}${column} = ${workspaceId}`;
}

type OwnedTable = SQLiteTable & { id: SQLiteColumn; workspaceId: SQLiteColumn };

function ownedRow(table: OwnedTable, workspaceId: string, id: string): SQL | undefined {
  return and(eq(table.id, id), eq(table.workspaceId, workspaceId));
}

/** One row by its id. Another workspace's reads as one that does not exist. */
export function findOwned<Table extends OwnedTable>(
  db: Database,
  table: Table,
  workspaceId: string,
  id: string,
): Promise<Table["$inferSelect"] | undefined> {
  return db
    .select()
    .from(table as SQLiteTable)
    .where(ownedRow(table, workspaceId, id))
    .get();
}

/** One row by its slug or its id. */
export function findNamed<Table extends OwnedTable & { slug: SQLiteColumn }>(
  db: Database,
  table: Table,
  workspaceId: string,
  name: string,
): Promise<Table["$inferSelect"] | undefined> {
  const named = or(eq(table.slug, name), eq(table.id, name));
  return db
    .select()
    .from(table as SQLiteTable)
    .where(and(eq(table.workspaceId, workspaceId), named))
    .get();
}

/** One page of a workspace's rows, newest first unless told otherwise. */
export function listOwned<Table extends OwnedTable>(
  db: Database,
  table: Table,
  workspaceId: string,
  query: PageQuery,
  { oldestFirst = false } = {},
): Promise<Page<Table["$inferSelect"]>> {
  const where = eq(table.workspaceId, workspaceId);
  return readPage(db, table, { where, by: ["id"], oldestFirst }, query);
}

export function updateOwned<Table extends OwnedTable>(
  db: Database,
  table: Table,
  workspaceId: string,
  id: string,
  changes: SQLiteUpdateSetSource<Table>,
): Statement {
  return db
    .update(table)
    .set(changes)
    .where(ownedRow(table, workspaceId, id));
}

export function deleteOwned(
  db: Database,
  table: OwnedTable,
  workspaceId: string,
  id: string,
): Statement {
  return db.delete(table).where(ownedRow(table, workspaceId, id));
}

/** At most `limit` of the rows that match, by a unique column, so that a sweep's work is bounded. */
export function someRows(
  db: Database,
  key: SQLiteColumn,
  where: SQL | undefined,
  limit: number,
): SQL {
  return inArray(key, db.select({ key }).from(key.table).where(where).limit(limit));
}
