import { and, eq } from "drizzle-orm";
import * as z from "zod";
import {
  appliedMigrations,
  tenantTables,
  writeRows,
} from "../../../adapters/operations/archives.ts";
import { deletions } from "../../../adapters/operations/tables.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import { members, workspaces } from "../../../adapters/platform/tables.ts";
import { archiveHeader, storedRow } from "../../../core/operations/archive.ts";
import { operatorPersonId } from "../../../core/platform/access.ts";
import {
  isRefusal,
  notFound,
  parseInput,
  type Refusal,
  refuse,
} from "../../../core/platform/api/refusal.ts";
import { displayName, slug } from "../../../core/platform/api/shapes.ts";
import { archiveLimits } from "../../../core/platform/limits.ts";
import { workspaceSettings } from "../../../core/platform/settings.ts";
import { readBody } from "../../platform/body.ts";
import { deploymentOperation, type Visit } from "../../platform/operation.ts";

/** A workspace that is being imported is shut, as a deleted one is, and marked by this moment. */
const importing = 1;

const archivedWorkspace = workspaceSettings
  .omit({ deliveryPaused: true })
  .extend({ id: z.string().regex(/^wsp_\w+$/), slug, name: displayName, createdAt: z.int() });

const unfinished = (id: string) => and(eq(workspaces.id, id), eq(workspaces.deletedAt, importing));

async function checkOpen({ db }: Visit, id: string): Promise<Refusal | null> {
  return (await db.$count(workspaces, unfinished(id))) > 0 ? null : notFound("import", id);
}

export const beginImport = deploymentOperation({
  name: "beginImport",
  method: "POST",
  path: "/v1/imports",
  summary: "Begin importing an exported workspace, in place of an import of it that was cut off",
  access: "operator",
  body: archiveHeader,
  reply: z.object({ id: z.string(), slug }),
  status: 201,
  async run({ db, body, origin, commit }) {
    const here = await appliedMigrations(db);
    if (here.join() !== body.migrations.join()) {
      const detail =
        "This archive is from another version of Assay. Import it there, then upgrade.";
      return refuse("conflict", "schema_differs", detail, { archive: body.migrations, here });
    }
    const parsed = parseInput(archivedWorkspace, body.workspace, "workspace");
    if (isRefusal(parsed)) return parsed;

    const { id, slug } = parsed.value;

    // The deployment that it came from may still be posting, so this one starts paused.
    const workspace = { ...parsed.value, origin, deliveryPaused: true, deletedAt: importing };
    const taken = refuse("conflict", "workspace_exists", `A workspace "${slug}" is here already.`);
    return commit(
      [
        // Rows left by a cut-off import may be from an older export, and would win over these.
        db.delete(workspaces).where(unfinished(id)),
        db.insert(workspaces).values(workspace),
        db.delete(deletions).where(eq(deletions.id, id)),
      ],
      { id, slug },
      { "workspaces.": taken },
    );
  },
});

export const importRows = deploymentOperation({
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
    const table = (await tenantTables(db)).find(({ name }) => name === params.table);
    if (closed || !table) return closed ?? notFound("table", params.table);

    await writeRows(env, db, table, params.import, body.rows);
    return null;
  },
});

export const importBlob = deploymentOperation({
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

export const finishImport = deploymentOperation({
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

    const admin = {
      personId: operatorPersonId,
      workspaceId: params.import,
      role: "admin" as const,
    };
    return commit(
      [
        db
          .insert(members)
          .values({ ...admin, id: newId("mem"), name: "Admin", createdAt: now })
          .onConflictDoUpdate({ target: [members.personId, members.workspaceId], set: admin }),
        db.update(workspaces).set({ deletedAt: null }).where(eq(workspaces.id, params.import)),
      ],
      null,
    );
  },
});
