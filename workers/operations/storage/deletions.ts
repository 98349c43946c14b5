import { asc, eq, lte } from "drizzle-orm";
import * as z from "zod";
import { type Deletion, deletions } from "../../../adapters/operations/tables.ts";
import type { Env } from "../../../adapters/platform/bindings.ts";
import { type Database, readPage, type Statement } from "../../../adapters/platform/database.ts";
import { type Workspace, workspaces } from "../../../adapters/platform/tables.ts";
import { admins } from "../../../core/platform/access.ts";
import { isRefusal, refuse } from "../../../core/platform/api/refusal.ts";
import {
  displayName,
  iso,
  mapPage,
  pageOf,
  pageQuery,
  timestamp,
} from "../../../core/platform/api/shapes.ts";
import { hourMs } from "../../../core/platform/time.ts";
import { deploymentOperation, operation } from "../../platform/operation.ts";
import { eraseItems, findItems } from "./items.ts";

const stepsAtOnce = 5;
/** A run that was in flight may store a blob after the rest have gone. */
const lastLookAfterMs = hourMs;

const deletionView = z.object({
  id: z.string(),
  slug: z.string(),
  reason: z.string(),
  createdAt: timestamp,
  finishedAt: timestamp.nullable(),
});

function viewDeletion({ dueAt, ...deletion }: Deletion): z.infer<typeof deletionView> {
  return { ...deletion, createdAt: iso(deletion.createdAt), finishedAt: iso(deletion.finishedAt) };
}

/** Removes some of a workspace's objects or blobs. False when none are left. */
async function removeSome(env: Env, db: Database, workspaceId: string): Promise<boolean> {
  const found = await findItems(db, workspaceId);
  await eraseItems(env, found);
  if (found.length > 0) return true;

  const { objects } = await env.BLOBS.list({ prefix: `${workspaceId}/` });
  if (objects.length > 0) await env.BLOBS.delete(objects.map(({ key }) => key));
  return objects.length > 0;
}

export async function continueDeletion(
  env: Env,
  db: Database,
  deletion: Deletion,
): Promise<Deletion> {
  const { id, finishedAt } = deletion;
  for (let steps = 1; await removeSome(env, db, id); steps++) {
    if (steps === stepsAtOnce) return deletion;
  }

  const now = Date.now();
  const progress = {
    finishedAt: finishedAt ?? now,
    dueAt: finishedAt ? null : now + lastLookAfterMs,
  };
  await db.batch([
    db.delete(workspaces).where(eq(workspaces.id, id)),
    db.update(deletions).set(progress).where(eq(deletions.id, id)),
  ]);
  return { ...deletion, ...progress };
}

export async function continueDeletions(env: Env, db: Database, now: number): Promise<void> {
  const due = await db
    .select()
    .from(deletions)
    .where(lte(deletions.dueAt, now))
    .orderBy(asc(deletions.dueAt))
    .get();
  if (due) await continueDeletion(env, db, due);
}

/** Shuts a workspace at once, and records that it is to be removed. */
export function beginDeletion(
  db: Database,
  { id, slug }: Workspace,
  reason: string,
  now: number,
): { deletion: Deletion; statements: Statement[] } {
  const deletion = { id, slug, reason, createdAt: now, finishedAt: null, dueAt: now };
  const statements = [
    db.update(workspaces).set({ deletedAt: now }).where(eq(workspaces.id, id)),
    db
      .insert(deletions)
      .values(deletion)
      .onConflictDoUpdate({ target: deletions.id, set: deletion }),
  ];
  return { deletion, statements };
}

export const deleteWorkspace = operation({
  name: "deleteWorkspace",
  method: "DELETE",
  path: "",
  summary: "Delete a workspace and all that it holds, for good",
  access: admins,
  query: z.object({
    confirm: z.string().describe("The workspace's slug."),
    reason: displayName.default("An admin deleted it."),
  }),
  reply: deletionView,
  status: 202,
  async run({ env, db, workspace, query, now, commit }) {
    if (query.confirm !== workspace.slug) {
      return refuse("invalid", "invalid_request", "confirm: must be this workspace's slug.");
    }

    const { deletion, statements } = beginDeletion(db, workspace, query.reason, now);
    const begun = await commit(statements, null);
    return isRefusal(begun) ? begun : viewDeletion(await continueDeletion(env, db, deletion));
  },
});

export const listDeletions = deploymentOperation({
  name: "listDeletions",
  method: "GET",
  path: "/v1/deletions",
  summary: "List deleted workspaces, with when and why each went",
  access: "operator",
  query: pageQuery,
  reply: pageOf(deletionView),
  async run({ db, query }) {
    return mapPage(
      await readPage(db, deletions, { where: undefined, by: ["id"] }, query),
      viewDeletion,
    );
  },
});
