import { and, eq, isNull, type SQL, sql } from "drizzle-orm";
import { sizesOf } from "../../core/models/model.ts";
import type { StoredRow } from "../../core/operations/archive.ts";
import { operatorPersonId } from "../../core/platform/access.ts";
import { digestOf } from "../../core/platform/digest.ts";
import { archiveLimits } from "../../core/platform/limits.ts";
import type { Env } from "../platform/bindings.ts";
import type { Database, Statement } from "../platform/database.ts";
import { encrypt } from "../platform/encryption.ts";
import { newId, newSecret } from "../platform/ids.ts";
import { members, type Workspace, workspaces } from "../platform/tables.ts";
import { connections } from "../workspaces/tables.ts";
import { deletions } from "./tables.ts";

/** What proves who someone is, what only a live deployment can use, and what the sweep makes again. */
const neverExported = [
  "tokens",
  "receipts",
  "sessions",
  "sign_in_links",
  "passkeys",
  "constat_links",
  "pack_spans",
];

/** The deployment's own, and exported whole: reviews name versions that another never shipped. */
const shared = "catalogue_versions";

export interface TenantTable {
  name: string;
  columns: { name: string; required: boolean }[];
}

interface Described {
  name: string;
  columns: string;
  parents: string;
}

/** Every table that holds a workspace's records, or only one, read from the schema itself, parents first. */
export async function tenantTables(db: Database, only?: string): Promise<TenantTable[]> {
  const described = await db.all<Described>(sql`
    select t.name,
      (select json_group_array(json_object('name', name, 'required', "notnull"))
        from pragma_table_info(t.name)) as columns,
      (select json_group_array("table") from pragma_foreign_key_list(t.name)) as parents
    from sqlite_master t
    where t.type = 'table' and (instr(t.sql, '\`workspace_id\`') > 0 or t.name = ${shared})
      and t.name = coalesce(${only ?? null}, t.name)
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

function isCredential(column: string): boolean {
  return column.startsWith("encrypted_");
}

function columnList(columns: { name: string }[]): SQL {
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
  const owned = name === shared ? sql`true` : sql`+workspace_id = ${workspaceId}`;
  // Walking by rowid reads the table once in all; the workspace's index would sort it for each page.
  const rows = await db.all<StoredRow & { _place: number }>(sql`
    select _place, ${columnList(shown)} from (
      select *, sum(_size) over (order by _place) - _size as _before from (
        select rowid as _place, ${size} as _size, ${columnList(shown)} from ${sql.identifier(name)}
        where ${owned} and rowid > ${after}
        order by rowid limit ${archiveLimits.rowsPerPage}
      )
    ) where _before < ${archiveLimits.charactersPerPage} order by _place`);
  return { rows: rows.map(({ _place, ...row }) => row), next: rows.at(-1)?._place ?? null };
}

/** Does to a row of an older archive what later migrations did to stored ones. */
function migrated(table: string, row: StoredRow): StoredRow {
  if (table === "deliveries" && !("entries" in row)) {
    const entry = {
      id: row.id,
      forgeId: row.forge_id,
      name: row.name,
      repository: row.repository,
      outcome: row.outcome,
      itemIds: JSON.parse(String(row.item_ids)),
      receivedAt: row.received_at,
    };
    return { ...row, entries: JSON.stringify([entry]) };
  }
  if (table === "usage_months" && "reserved_tokens" in row) {
    const tokens = Number(row.tokens) - Number(row.reserved_tokens);
    const cost = Number(row.cost_micros) - Number(row.reserved_cost_micros);
    return { ...row, tokens, cost_micros: cost };
  }
  if (table !== "models" || "max_output_set" in row) return row;

  const [context, output] = [Number(row.context_tokens), Number(row.max_output_tokens)];
  const set = output !== Math.min(8192, Math.floor(context / 4));
  const { maxOutputTokens } = sizesOf(context, set ? output : null);
  return { ...row, max_output_tokens: maxOutputTokens, max_output_set: Number(set) };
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
    ...rows
      .map((row) => migrated(name, row))
      .map((row) => insert.bind(...columns.map((column) => stored(row, column)))),
    ...triggers.map((trigger) => env.RECORDS.prepare(trigger.sql)),
  ]);
}

export function findOpenWorkspace(db: Database, slug: string): Promise<Workspace | undefined> {
  const named = and(eq(workspaces.slug, slug), isNull(workspaces.deletedAt));
  return db.select().from(workspaces).where(named).get();
}

/** Changes whenever the workspace does. */
export async function revisionOf(db: Database, workspaceId: string): Promise<string> {
  const moved = await db.all(sql`
    select count(*), total(revision),
      (select max(id) from audit_events where workspace_id = ${workspaceId}),
      (select count(*) from observation_packs where workspace_id = ${workspaceId}) as packs
    from items where workspace_id = ${workspaceId}`);
  return digestOf(moved);
}

/** A workspace that is being imported is shut, as a deleted one is, and marked by this moment. */
const importing = 1;

const unfinished = (id: string) => and(eq(workspaces.id, id), eq(workspaces.deletedAt, importing));

export async function isImporting(db: Database, id: string): Promise<boolean> {
  return (await db.$count(workspaces, unfinished(id))) > 0;
}

export function openImport(
  db: Database,
  workspace: Omit<typeof workspaces.$inferInsert, "deliveryPaused">,
): Statement[] {
  return [
    // Rows left by a cut-off import may be from an older export, and would win over these.
    db.delete(workspaces).where(unfinished(workspace.id)),
    // The deployment that it came from may still be posting, so this one starts paused.
    db.insert(workspaces).values({ ...workspace, deliveryPaused: true, deletedAt: importing }),
    db.delete(deletions).where(eq(deletions.id, workspace.id)),
  ];
}

/** Opens the workspace, with the operator as an admin. */
export function closeImport(db: Database, workspaceId: string, now: number): Statement[] {
  const admin = { personId: operatorPersonId, workspaceId, role: "admin" as const };
  return [
    db
      .insert(members)
      .values({ ...admin, id: newId("mem"), name: "Admin", createdAt: now })
      .onConflictDoUpdate({ target: [members.personId, members.workspaceId], set: admin }),
    // Their secrets stayed behind, so what arrived before says nothing of their webhooks.
    db
      .update(connections)
      .set({ secretReplacedAt: now })
      .where(eq(connections.workspaceId, workspaceId)),
    db.update(workspaces).set({ deletedAt: null }).where(eq(workspaces.id, workspaceId)),
  ];
}
