import { type SQL, sql } from "drizzle-orm";
import type { BatchItem } from "drizzle-orm/batch";
import { type DrizzleD1Database, drizzle } from "drizzle-orm/d1";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import type { Env } from "../platform/bindings.ts";
import { describeError } from "../platform/log.ts";

export type Database = DrizzleD1Database;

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

/** Whether a write broke the rule: a trigger's message, or a unique index's `table.column`. */
export function violates(error: unknown, rule: string): boolean {
  const message = describeError(error);
  return message.includes("SQLITE_CONSTRAINT") && message.includes(rule);
}

/** `IN` for a list of any length: D1 binds at most 100 parameters, and this binds one. */
export function among(column: SQLiteColumn, values: readonly (string | number)[]): SQL {
  return sql`${column} in (select value from json_each(${JSON.stringify(values)}))`;
}

/** A filter that applies only when the caller gave its value. */
export function equalIfGiven(column: SQLiteColumn, value: string | undefined): SQL | undefined {
  return value === undefined ? undefined : sql`${column} = ${value}`;
}
