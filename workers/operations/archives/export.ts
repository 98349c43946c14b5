import { and, eq, isNull, sql } from "drizzle-orm";
import * as z from "zod";
import {
  appliedMigrations,
  readRows,
  tenantTables,
} from "../../../adapters/operations/archives.ts";
import { type Workspace, workspaces } from "../../../adapters/platform/tables.ts";
import { archiveHeader, storedRow } from "../../../core/operations/archive.ts";
import { isRefusal, notFound, type Refusal } from "../../../core/platform/api/refusal.ts";
import { pageOf, pageQuery, writeCursor } from "../../../core/platform/api/shapes.ts";
import { digestOf } from "../../../core/platform/digest.ts";
import { deploymentOperation, type Visit } from "../../platform/operation.ts";

const cursorOnly = pageQuery.pick({ cursor: true });

/**
 * An export holds members' private pages and conversations, which no admin may read. So it is for
 * the operator, who holds the database itself.
 */
async function exported({ db }: Visit, slug: string): Promise<Workspace | Refusal> {
  const named = and(eq(workspaces.slug, slug), isNull(workspaces.deletedAt));
  return (await db.select().from(workspaces).where(named).get()) ?? notFound("workspace", slug);
}

export const getArchive = deploymentOperation({
  name: "getArchive",
  method: "GET",
  path: "/v1/exports/{slug}",
  summary: "Begin an export: what the workspace holds, and a revision that moves when it changes",
  access: "operator",
  reply: archiveHeader,
  async run(context) {
    const { db } = context;
    const workspace = await exported(context, context.params.slug);
    if (isRefusal(workspace)) return workspace;

    const [migrations, tables, moved] = await Promise.all([
      appliedMigrations(db),
      tenantTables(db),
      db.all(sql`
        select count(*), total(revision),
          (select max(id) from audit_events where workspace_id = ${workspace.id})
        from items where workspace_id = ${workspace.id}`),
    ]);
    return {
      format: "assay-workspace-1" as const,
      migrations,
      workspace: { ...workspace, deliveryPaused: Number(workspace.deliveryPaused) },
      tables: tables.map(({ name }) => name),
      revision: digestOf(moved),
    };
  },
});

export const getArchiveRows = deploymentOperation({
  name: "getArchiveRows",
  method: "GET",
  path: "/v1/exports/{slug}/tables/{table}",
  summary: "Export one table's rows, without credentials",
  access: "operator",
  query: cursorOnly,
  reply: pageOf(storedRow),
  async run(context) {
    const { db, params, query } = context;
    const workspace = await exported(context, context.params.slug);
    if (isRefusal(workspace)) return workspace;

    const table = (await tenantTables(db)).find(({ name }) => name === params.table);
    if (!table) return notFound("table", params.table);

    const { rows, next } = await readRows(db, table, workspace.id, Number(query.cursor?.[0] ?? 0));
    return { data: rows, next: next === null ? null : writeCursor([next]) };
  },
});

export const listArchiveBlobs = deploymentOperation({
  name: "listArchiveBlobs",
  method: "GET",
  path: "/v1/exports/{slug}/blobs",
  summary: "List the workspace's stored sources, context and evidence",
  access: "operator",
  query: cursorOnly,
  reply: pageOf(z.object({ shelf: z.string(), name: z.string() })),
  async run(context) {
    const { env, query } = context;
    const workspace = await exported(context, context.params.slug);
    if (isRefusal(workspace)) return workspace;

    const prefix = `${workspace.id}/`;
    const startAfter = query.cursor && `${prefix}${query.cursor[0]}`;
    const page = await env.BLOBS.list({ prefix, startAfter });

    const paths = page.objects.map(({ key }) => key.slice(prefix.length));
    const data = paths.map((path) => {
      const [shelf = "", name = ""] = path.split("/");
      return { shelf, name };
    });
    return { data, next: page.truncated ? writeCursor([paths.at(-1) ?? ""]) : null };
  },
});

export const getArchiveBlob = deploymentOperation({
  name: "getArchiveBlob",
  method: "GET",
  path: "/v1/exports/{slug}/blobs/{shelf}/{blob}",
  summary: "Export one blob",
  access: "operator",
  download: "application/octet-stream",
  reply: z.instanceof(Response),
  async run(context) {
    const { env, params } = context;
    const workspace = await exported(context, context.params.slug);
    if (isRefusal(workspace)) return workspace;

    const blob = await env.BLOBS.get(`${workspace.id}/${params.shelf}/${params.blob}`);
    const headers = {
      "content-type": "application/octet-stream",
      "content-disposition": "attachment",
    };
    return blob ? new Response(blob.body, { headers }) : notFound("blob", params.blob);
  },
});
