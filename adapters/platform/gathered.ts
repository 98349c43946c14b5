import { DrizzleD1Database, SQLiteD1Session } from "drizzle-orm/d1";
import { SQLiteAsyncDialect } from "drizzle-orm/sqlite-core";
import type { Env } from "./bindings.ts";
import type { Database } from "./database.ts";

type Result = D1Result<Record<string, unknown>>;
type NoSchema = Record<string, never>;

interface Query {
  text: string;
  values: unknown[];
}

/** Shared, since a new one works out every column's name again. */
const dialect = new SQLiteAsyncDialect({ casing: "snake_case" });

/** Sends the reads that are asked for at one moment as one batch, and each of them once. */
class Gatherer {
  readonly #records: D1Database;
  readonly #asked = new Map<string, Promise<Result>>();
  #next: { statements: D1PreparedStatement[]; results: Promise<Result[]> } | undefined;
  #ended = false;

  constructor(records: D1Database) {
    this.#records = records;
  }

  end(): void {
    this.#ended = true;
  }

  /** The part of D1's interface that Drizzle calls. */
  client(): D1Database {
    const bound = (query: Query) => ({
      query,
      all: () => this.#one(query),
      run: () => this.#one(query),
      raw: () => this.#raw(query),
    });
    const client = {
      prepare: (text: string) => ({ bind: (...values: unknown[]) => bound({ text, values }) }),
      batch: (all: { query: Query }[]) => this.#batch(all.map(({ query }) => query)),
    };
    return client as unknown as D1Database;
  }

  #prepare({ text, values }: Query): D1PreparedStatement {
    return this.#records.prepare(text).bind(...values);
  }

  /** A write ends the gathering, since what was read before it may no longer hold. */
  #gathers(...queries: Query[]): boolean {
    this.#ended ||= !queries.every(({ text }) => /^select\s/.test(text.trimStart()));
    return !this.#ended;
  }

  #one(query: Query): Promise<Result> {
    return this.#gathers(query) ? this.#read(query) : this.#prepare(query).all();
  }

  #batch(queries: Query[]): Promise<Result[]> {
    if (this.#gathers(...queries)) return Promise.all(queries.map((query) => this.#read(query)));
    return this.#records.batch(queries.map((query) => this.#prepare(query)));
  }

  /** A batch gives rows by their columns' names. SQLite makes those of a subquery unique. */
  async #raw(query: Query): Promise<unknown[][]> {
    if (!this.#gathers(query)) return this.#prepare(query).raw();
    const { results } = await this.#read({ ...query, text: `select * from (${query.text})` });
    return results.map((row) => Object.values(row));
  }

  async #read(query: Query): Promise<Result> {
    const key = JSON.stringify(query);
    const asked = this.#asked.get(key) ?? this.#enqueue(query);
    this.#asked.set(key, asked);
    const result = await asked;
    return { ...result, results: [...result.results] };
  }

  async #enqueue(query: Query): Promise<Result> {
    this.#next ??= { statements: [], results: this.#sendSoon() };
    const { statements, results } = this.#next;
    const place = statements.push(this.#prepare(query)) - 1;
    return (await results)[place] as Result;
  }

  async #sendSoon(): Promise<Result[]> {
    await scheduler.wait(0);
    const statements = this.#next?.statements ?? [];
    this.#next = undefined;
    return this.#records.batch(statements);
  }
}

/**
 * Runs `work` on a database that gathers its reads. A page is made of operations that each find
 * their own subject, and each would otherwise cross the network for it. Whatever outlives `work`,
 * such as a stream, reads afresh.
 */
export async function withGatheredReads<Value>(
  { RECORDS }: Pick<Env, "RECORDS">,
  work: (db: Database) => Promise<Value>,
): Promise<Value> {
  const gatherer = new Gatherer(RECORDS);
  const session = new SQLiteD1Session<NoSchema, NoSchema>(gatherer.client(), dialect, undefined);
  try {
    return await work(new DrizzleD1Database<NoSchema>("async", dialect, session, undefined));
  } finally {
    gatherer.end();
  }
}
