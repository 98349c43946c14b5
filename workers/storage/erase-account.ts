import { and, eq, inArray, isNotNull, or, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { blobKey } from "../../adapters/blobs/blobs.ts";
import type { Env } from "../../adapters/platform/bindings.ts";
import { commandsOf } from "../../adapters/platform/objects.ts";
import { among, type Database } from "../../adapters/records/database.ts";
import { disputes, feedback } from "../../adapters/records/feedback/tables.ts";
import { deadLetters, items } from "../../adapters/records/items/tables.ts";
import { projects } from "../../adapters/records/projects/tables.ts";
import { observations, reviews } from "../../adapters/records/reviews/tables.ts";
import type { ErasedAccount } from "../../adapters/records/storage/tables.ts";
import { occasions } from "../../adapters/records/work/tables.ts";
import type { WorkCommands } from "../../core/work/commands.ts";
import { workKind } from "../../core/work/record.ts";
import { type FoundItem, findItems, removeItems } from "./items.ts";

const blobsPerDelete = 1000;

/** Whether a stored record names the account, in any role. */
function names(json: SQLiteColumn | SQL, accountId: string): SQL {
  return sql`exists (
    select 1 from json_tree(${json}) node
    where node.key = 'id' and node.atom = ${accountId}
      and (${json}) ->> (node.path || '.login') is not null
  )`;
}

/** Account ids are a forge's own, so only the projects of its connection count. */
function atForge(
  db: Database,
  column: SQLiteColumn,
  { connectionId }: ErasedAccount,
): SQL | undefined {
  if (connectionId === null) return undefined;
  const own = db
    .select({ id: projects.id })
    .from(projects)
    .where(eq(projects.connectionId, connectionId));
  return inArray(column, own);
}

async function deleteSources(
  env: Env,
  db: Database,
  workspaceId: string,
  found: FoundItem[],
): Promise<void> {
  const ids = found.map(({ id }) => id);
  const [captured, retained, current] = await db.batch([
    db.select({ digest: reviews.captureDigest }).from(reviews).where(among(reviews.itemId, ids)),
    db
      .select({ supplied: sql<string>`${occasions.record} -> '$.supplied'` })
      .from(occasions)
      .where(and(among(occasions.itemId, ids), isNotNull(occasions.record))),
    db
      .select({ supplied: sql<string>`coalesce(${items.state} -> '$.record.supplied', '{}')` })
      .from(items)
      .where(among(items.id, ids)),
  ]);

  const digests = new Set([
    ...captured.flatMap(({ digest }) => digest ?? []),
    ...[...retained, ...current].flatMap(({ supplied }) =>
      Object.values<string>(JSON.parse(supplied)),
    ),
  ]);
  const keys = [...digests].map((digest) => blobKey({ workspaceId, shelf: "sources", digest }));
  while (keys.length > 0) await env.BLOBS.delete(keys.splice(0, blobsPerDelete));
}

/** What others' work says of the person: observations, feedback, disputes and retained records. */
async function eraseMentions(
  db: Database,
  workspaceId: string,
  account: ErasedAccount,
): Promise<void> {
  const { accountId } = account;
  const theirs = (
    table: typeof observations | typeof feedback | typeof disputes,
    who: SQLiteColumn,
  ) =>
    and(
      eq(table.workspaceId, workspaceId),
      eq(who, accountId),
      atForge(db, table.projectId, account),
    );
  const ownItems = db
    .select({ id: items.id })
    .from(items)
    .where(and(eq(items.workspaceId, workspaceId), atForge(db, items.projectId, account)));

  await db.batch([
    db.delete(observations).where(theirs(observations, observations.developerId)),
    // A piece on the work stays, without its person, so that it is never posted a second time.
    db
      .delete(feedback)
      .where(
        and(theirs(feedback, feedback.developerId), sql`${feedback.destination} <> 'on_work'`),
      ),
    db
      .update(feedback)
      .set({ developerId: null, developerLogin: null })
      .where(theirs(feedback, feedback.developerId)),
    db.delete(disputes).where(theirs(disputes, disputes.accountId)),
    db
      .delete(deadLetters)
      .where(and(eq(deadLetters.workspaceId, workspaceId), names(deadLetters.event, accountId))),
    db
      .update(occasions)
      .set({ record: null, recordGone: "erased" })
      .where(and(inArray(occasions.itemId, ownItems), names(occasions.record, accountId))),
  ]);
}

/** The accounts that supplied items have given this id or login. */
export async function suppliedAccounts(
  db: Database,
  workspaceId: string,
  name: string,
): Promise<ErasedAccount[]> {
  const id = sql<string>`${items.state} ->> '$.record.author.id'`;
  const byLogin = await db
    .selectDistinct({ id })
    .from(items)
    .where(
      and(
        eq(items.workspaceId, workspaceId),
        sql`${id} like 'supplied:%' and ${items.state} ->> '$.record.author.login' = ${name}`,
      ),
    );
  const ids = new Set([`supplied:${name}`, ...byLogin.map((row) => row.id)]);
  return [...ids].map((accountId) => ({ connectionId: null, accountId }));
}

/** One bounded step of erasing a forge account. It has finished when a step finds no item. */
export async function eraseAccountStep(
  env: Env,
  db: Database,
  workspaceId: string,
  account: ErasedAccount,
): Promise<{ removed: number; finished: boolean }> {
  const { accountId } = account;
  const work = and(inArray(items.kind, workKind.options), atForge(db, items.projectId, account));
  const inRole = (path: string): SQL => sql`${items.state} ->> ${path} = ${accountId}`;
  const own = or(
    and(sql`${items.kind} <> 'pull_request_review'`, inRole("$.record.author.id")),
    inRole("$.record.review.reviewer.id"),
  );

  const authored = await findItems(db, workspaceId, and(work, own));
  if (authored.length > 0) {
    await deleteSources(env, db, workspaceId, authored);
    await removeItems(env, db, authored, "erasure");
    return { removed: authored.length, finished: false };
  }

  const naming = await findItems(
    db,
    workspaceId,
    and(work, names(sql`${items.state} -> '$.record'`, accountId)),
  );
  for (const item of naming)
    await commandsOf<WorkCommands>(env, item)("forgetAccount", { accountId });
  if (naming.length === 0) await eraseMentions(db, workspaceId, account);
  return { removed: 0, finished: naming.length === 0 };
}
