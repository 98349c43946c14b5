import { and, eq, ne, sql } from "drizzle-orm";
import { type Database, type Reading, read, reading, type Statement } from "./database.ts";
import { workspaces } from "./tables.ts";

/** A trigger on each of these gives the workspace a new stamp whenever one of its rows changes. */
export const settingsTables = [
  "budgets",
  "connections",
  "feedback_modes",
  "feedback_opt_outs",
  "followed_practices",
  "forge_accounts",
  "model_assignments",
  "models",
  "notice_hooks",
  "practice_choices",
  "practice_versions",
  "project_witnesses",
  "projects",
  "review_scopes",
  "standing_exceptions",
  "workspaces",
];

/** The rule that a batch breaks when it rests on settings that have changed. */
export const staleSettings = "workspaces.settings_stamp";

/** Null for a query that reads anything but settings. */
function keyOf(statement: Statement): string | null {
  const query = (statement as unknown as { toSQL(): { sql: string } }).toSQL();
  const sources = Array.from(query.sql.matchAll(/ (?:from|join) "?(\w*)/g), ([, name]) => name);
  const known = sources.every((name = "") => name === "json_each" || settingsTables.includes(name));
  return known && query.sql.startsWith("select") ? JSON.stringify(query) : null;
}

/**
 * What one object has read of its workspace's settings. They are used without asking D1 again, and
 * the batch that rests on them carries `proof`, which fails it if they have changed since.
 */
export class KnownSettings {
  readonly #db: Database;
  readonly #workspaceId: string;
  readonly #results = new Map<string, unknown>();
  #stamp: string | undefined;
  /** Whether D1 has shown, since `begin`, that `#stamp` is the present one. */
  #confirmed = false;
  /** The stamp of settings that were used since `begin`, and that D1 has not confirmed. */
  #trusted: string | undefined;

  constructor(db: Database, workspaceId: string) {
    this.#db = db;
    this.#workspaceId = workspaceId;
  }

  /** Starts a piece of work that must see every change made before it. */
  begin(): void {
    this.#confirmed = false;
    this.#trusted = undefined;
  }

  forget(): void {
    this.#results.clear();
  }

  /** Makes no call if every statement is of settings, and has been read before. */
  async read<Value>({ statements, interpret }: Reading<Value>): Promise<Value> {
    const keys = statements.map(keyOf);
    if (keys.every((key) => key !== null && this.#results.has(key))) {
      if (!this.#confirmed) this.#trusted ??= this.#stamp;
      return interpret(structuredClone(keys.map((key) => this.#results.get(key ?? ""))));
    }

    const { settingsStamp, id } = workspaces;
    const stamped = this.#db.select({ settingsStamp }).from(workspaces);
    const [[found], ...results] = await read(
      this.#db,
      reading([stamped.where(eq(id, this.#workspaceId)), ...statements], (all) => all),
    );
    if (found?.settingsStamp !== this.#stamp) this.forget();
    if (found?.settingsStamp === this.#trusted) this.#trusted = undefined;
    this.#stamp = found?.settingsStamp;
    this.#confirmed = true;
    for (const [place, key] of keys.entries()) {
      if (found && key !== null) this.#results.set(key, structuredClone(results[place]));
    }
    return interpret(results);
  }

  /** Writes nothing while the settings stand. Otherwise it breaks `staleSettings`. */
  proof(): Statement[] {
    if (this.#trusted === undefined) return [];
    const { settingsStamp, id } = workspaces;
    const changed = and(eq(id, this.#workspaceId), ne(settingsStamp, this.#trusted));
    return [this.#db.update(workspaces).set({ settingsStamp: sql`null` }).where(changed)];
  }
}
