import * as z from "zod";
import {
  appliedMigrations,
  closeImport,
  findOpenWorkspace,
  isImporting,
  openImport,
  readRows,
  revisionOf,
  tenantTables,
  writeRows,
} from "../../adapters/operations/archives.ts";
import { pausePacking } from "../../adapters/operations/packing.ts";
import { violates } from "../../adapters/platform/database.ts";
import { logFailure } from "../../adapters/platform/log.ts";
import type { Workspace } from "../../adapters/platform/tables.ts";
import { archiveHeader, storedRow } from "../../core/operations/archive.ts";
import {
  isRefusal,
  notFound,
  parseInput,
  type Refusal,
  refuse,
} from "../../core/platform/api/refusal.ts";
import {
  displayName,
  pageOf,
  pageQuery,
  slug,
  writeCursor,
} from "../../core/platform/api/shapes.ts";
import { archiveLimits } from "../../core/platform/limits.ts";
import { workspaceSettings } from "../../core/platform/settings.ts";
import type { Subject } from "../console/subject.ts";
import { readBody } from "../platform/body.ts";
import { deploymentOperation, type Visit } from "../platform/operation.ts";

const cursorOnly = pageQuery.pick({ cursor: true });

/**
 * An export holds members' private pages and conversations, which no admin may read. So it is for
 * the operator, who holds the database itself.
 */
async function exported({ db }: Visit, slug: string): Promise<Workspace | Refusal> {
  return (await findOpenWorkspace(db, slug)) ?? notFound("workspace", slug);
}

/** The same, for a request that shows an export to be under way. A database that takes no writes can still be exported. */
async function heldStill(context: Visit, slug: string): Promise<Workspace | Refusal> {
  const workspace = await exported(context, slug);
  if (isRefusal(workspace)) return workspace;

  await pausePacking(context.db, workspace.id, context.now).catch((error: unknown) =>
    logFailure("packing.not_paused", error, { workspaceId: workspace.id }),
  );
  return workspace;
}

const getArchive = deploymentOperation({
  name: "getArchive",
  method: "GET",
  path: "/v1/exports/{slug}",
  summary: "Begin an export: what the workspace holds, and a revision that moves when it changes",
  access: "operator",
  reply: archiveHeader,
  async run(context) {
    const { db } = context;
    const workspace = await heldStill(context, context.params.slug);
    if (isRefusal(workspace)) return workspace;

    const [migrations, tables, revision] = await Promise.all([
      appliedMigrations(db),
      tenantTables(db),
      revisionOf(db, workspace.id),
    ]);
    return {
      format: "assay-workspace-1" as const,
      migrations,
      workspace: { ...workspace, deliveryPaused: Number(workspace.deliveryPaused) },
      tables: tables.map(({ name }) => name),
      revision,
    };
  },
});

const getArchiveRows = deploymentOperation({
  name: "getArchiveRows",
  method: "GET",
  path: "/v1/exports/{slug}/tables/{table}",
  summary: "Export one table's rows, without credentials",
  access: "operator",
  query: cursorOnly,
  reply: pageOf(storedRow),
  async run(context) {
    const { db, params, query } = context;
    const workspace = await heldStill(context, context.params.slug);
    if (isRefusal(workspace)) return workspace;

    const [table] = await tenantTables(db, params.table);
    if (!table) return notFound("table", params.table);

    const { rows, next } = await readRows(db, table, workspace.id, Number(query.cursor?.[0] ?? 0));
    return { data: rows, next: next === null ? null : writeCursor([next]) };
  },
});

const listArchiveBlobs = deploymentOperation({
  name: "listArchiveBlobs",
  method: "GET",
  path: "/v1/exports/{slug}/blobs",
  summary: "List the workspace's stored sources, context, evidence and records",
  access: "operator",
  query: cursorOnly,
  reply: pageOf(z.object({ shelf: z.string(), name: z.string() })),
  async run(context) {
    const { env, query } = context;
    const workspace = await heldStill(context, context.params.slug);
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

const getArchiveBlob = deploymentOperation({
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

const archivedWorkspace = workspaceSettings
  .omit({ deliveryPaused: true })
  .extend({ id: z.string().regex(/^wsp_\w+$/), slug, name: displayName, createdAt: z.int() });

async function checkOpen({ db }: Visit, id: string): Promise<Refusal | null> {
  return (await isImporting(db, id)) ? null : notFound("import", id);
}

const beginImport = deploymentOperation({
  name: "beginImport",
  method: "POST",
  path: "/v1/imports",
  summary: "Begin importing an exported workspace, in place of an import of it that was cut off",
  rules: ["`workspace` is as an export gave it."],
  access: "operator",
  body: archiveHeader,
  reply: z.object({ id: z.string(), slug }),
  status: 201,
  async run({ db, body, origin, commit }) {
    const here = await appliedMigrations(db);
    if (body.migrations.some((name, index) => name !== here[index])) {
      const detail = "This archive is from a newer Assay. Upgrade this one, then import it.";
      return refuse("conflict", "schema_differs", detail, { archive: body.migrations, here });
    }
    const parsed = parseInput(z.object({ workspace: archivedWorkspace }), body);
    if (isRefusal(parsed)) return parsed;

    const { workspace } = parsed.value;
    const { id, slug } = workspace;
    const taken = refuse(
      "conflict",
      "workspace_exists",
      `A workspace "${slug}" is here already. Delete it first, or use another deployment.`,
    );
    return commit(openImport(db, { ...workspace, origin }), { id, slug }, { "workspaces.": taken });
  },
});

const importRows = deploymentOperation({
  name: "importRows",
  method: "PUT",
  path: "/v1/imports/{import}/tables/{table}",
  summary: "Import one page of a table's rows",
  access: "operator",
  body: z.strictObject({ rows: z.array(storedRow).min(1).max(archiveLimits.rowsPerPage) }),
  maxBodyBytes: archiveLimits.pageBytes,
  reply: z.null(),
  async run(context) {
    const { env, db, params, body } = context;
    const closed = await checkOpen(context, params.import);
    const [table] = await tenantTables(db, params.table);
    if (closed || !table) return closed ?? notFound("table", params.table);

    try {
      await writeRows(env, db, table, params.import, body.rows);
      return null;
    } catch (error) {
      if (!violates(error, "") && !(error instanceof SyntaxError)) throw error;
      const detail = `These rows do not fit the table ${table.name}, so none was stored. The archive is damaged: export it again.`;
      return refuse("unprocessable", "rows_unfit", detail);
    }
  },
});

const importBlob = deploymentOperation({
  name: "importBlob",
  method: "PUT",
  path: "/v1/imports/{import}/blobs/{shelf}/{blob}",
  summary: "Import one blob",
  access: "operator",
  upload: "application/octet-stream",
  maxBodyBytes: archiveLimits.blobBytes,
  reply: z.null(),
  async run(context) {
    const { env, params, request } = context;
    const bytes =
      (await checkOpen(context, params.import)) ??
      (request && (await readBody(request, archiveLimits.blobBytes)));
    if (isRefusal(bytes)) return bytes;

    await env.BLOBS.put(`${params.import}/${params.shelf}/${params.blob}`, bytes ?? "");
    return null;
  },
});

const finishImport = deploymentOperation({
  name: "finishImport",
  method: "POST",
  path: "/v1/imports/{import}/finish",
  summary: "Open an imported workspace, with the operator as an admin and delivery paused",
  access: "operator",
  reply: z.null(),
  async run(context) {
    const { db, params, now, commit } = context;
    const closed = await checkOpen(context, params.import);
    if (closed) return closed;

    return commit(closeImport(db, params.import, now), null);
  },
});

export const archivesSubject: Subject = {
  title: "Export and import",
  operations: [
    getArchive,
    getArchiveRows,
    listArchiveBlobs,
    getArchiveBlob,
    beginImport,
    importRows,
    importBlob,
    finishImport,
  ],
};
