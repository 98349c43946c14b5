import { and, eq, exists, inArray, or, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { workKind } from "../../../core/forges/record.ts";
import { erasedWords } from "../../../core/platform/item.ts";
import type { WorkCommands } from "../../../core/review/intake/state.ts";
import { withLoginsErased } from "../../../core/review/practices/scope.ts";
import { occasions } from "../../forges/tables.ts";
import type { Env } from "../../platform/bindings.ts";
import { among, type Database } from "../../platform/database.ts";
import { commandsOf } from "../../platform/objects.ts";
import { deadLetters, items } from "../../platform/tables.ts";
import { briefsIn, packKey } from "../../review/examine/packs.ts";
import { observationPacks, observations } from "../../review/examine/tables.ts";
import {
  disputes,
  feedback,
  observationMarks,
  standingExceptions,
} from "../../review/feedback/tables.ts";
import { reviewScopes } from "../../review/practices/tables.ts";
import { forgeAccounts, projects } from "../../workspaces/tables.ts";
import { findItems, itemsPerStep, removeItems } from "../removal.ts";
import type { ErasedAccount } from "../tables.ts";
import { deleteCheckouts, sweepSources } from "./sources.ts";

/** Each item takes a request to R2 for every version that was reviewed. */
const removedPerStep = 50;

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

function workOf(db: Database, account: ErasedAccount): SQL | undefined {
  return and(inArray(items.kind, workKind.options), atForge(db, items.projectId, account));
}

/** Every login under which the workspace has seen the account. */
export async function loginsOf(
  db: Database,
  workspaceId: string,
  account: ErasedAccount,
): Promise<string[]> {
  const { connectionId, accountId } = account;
  const inRecords = (table: typeof items | typeof occasions, json: SQLiteColumn, where?: SQL) =>
    db
      .selectDistinct({ login: sql<string | null>`${json} ->> (node.path || '.login')` })
      .from(sql`${table}, json_tree(${json}) node`)
      .where(
        and(
          eq(table.workspaceId, workspaceId),
          where,
          sql`node.key = 'id' and node.atom = ${accountId}`,
        ),
      );
  const rows = await db.batch([
    inRecords(items, items.state, workOf(db, account)),
    inRecords(occasions, occasions.record, onItemsOf(db, workspaceId, account)),
    db
      .selectDistinct({ login: disputes.login })
      .from(disputes)
      .where(theirs(db, workspaceId, account, disputes)),
    db
      .select({ login: forgeAccounts.login })
      .from(forgeAccounts)
      .where(linkOf(connectionId, accountId)),
  ]);
  const logins = [...(account.logins ?? []), ...rows.flat().map(({ login }) => login)];
  return [...new Set(logins.flatMap((login) => login || []))];
}

function linkOf(connectionId: string | null, accountId: string): SQL | undefined {
  return and(
    eq(forgeAccounts.connectionId, connectionId ?? ""),
    eq(forgeAccounts.accountId, accountId),
  );
}

function onItemsOf(db: Database, workspaceId: string, account: ErasedAccount): SQL {
  const own = and(eq(items.workspaceId, workspaceId), atForge(db, items.projectId, account));
  return inArray(occasions.itemId, db.select({ id: items.id }).from(items).where(own));
}

function theirs(
  db: Database,
  workspaceId: string,
  account: ErasedAccount,
  table: typeof observations | typeof observationPacks | typeof feedback | typeof disputes,
): SQL | undefined {
  return and(
    eq(table.workspaceId, workspaceId),
    eq("accountId" in table ? table.accountId : table.developerId, account.accountId),
    atForge(db, table.projectId, account),
  );
}

/** An exception that was given no reason of its own took its dispute's. */
async function eraseDisputes(
  db: Database,
  workspaceId: string,
  account: ErasedAccount,
): Promise<void> {
  const own = theirs(db, workspaceId, account, disputes);
  const { problem, reason } = standingExceptions;
  const copied = db
    .select({ id: disputes.id })
    .from(disputes)
    .where(and(own, eq(disputes.problem, problem), eq(disputes.reason, reason)));
  await db.batch([
    db
      .update(standingExceptions)
      .set({ reason: erasedWords })
      .where(and(eq(standingExceptions.workspaceId, workspaceId), exists(copied))),
    db.delete(disputes).where(own),
  ]);
}

async function eraseFromScopes(db: Database, workspaceId: string, logins: string[]): Promise<void> {
  const rows = await db
    .select()
    .from(reviewScopes)
    .where(eq(reviewScopes.workspaceId, workspaceId));
  for (const { id, settings: before } of rows) {
    const settings = { ...before };
    settings.people &&= withLoginsErased(settings.people, logins);
    settings.exceptPeople &&= withLoginsErased(settings.exceptPeople, logins);
    if (JSON.stringify(settings) === JSON.stringify(before)) continue;
    await db.update(reviewScopes).set({ settings }).where(eq(reviewScopes.id, id));
  }
}

/** What others' work says of the person: observations, feedback and retained records. */
async function eraseMentions(
  db: Database,
  workspaceId: string,
  account: ErasedAccount,
): Promise<void> {
  const { connectionId, accountId } = account;
  const theirFeedback = theirs(db, workspaceId, account, feedback);
  const observed = theirs(db, workspaceId, account, observations);
  const observedIds = db.select({ id: observations.id }).from(observations).where(observed);
  const theirPieces = db.select({ id: feedback.id }).from(feedback).where(theirFeedback);
  await db.batch([
    db.update(disputes).set({ quote: null }).where(inArray(disputes.feedbackId, theirPieces)),
    db.delete(observationMarks).where(inArray(observationMarks.observationId, observedIds)),
    db.delete(observations).where(observed),
    // A piece on the work stays, without its person, so that it is never posted a second time.
    db.delete(feedback).where(and(theirFeedback, sql`${feedback.destination} <> 'on_work'`)),
    db.update(feedback).set({ developerId: null, developerLogin: null }).where(theirFeedback),
    db.delete(forgeAccounts).where(linkOf(connectionId, accountId)),
    db
      .delete(deadLetters)
      .where(and(eq(deadLetters.workspaceId, workspaceId), names(deadLetters.event, accountId))),
    db
      .update(occasions)
      .set({ record: null, recordGone: "erased" })
      .where(and(onItemsOf(db, workspaceId, account), names(occasions.record, accountId))),
  ]);
}

/** Removes some of the person's packs, and says whether that was all. Their rows must be gone first, or packing could add one. */
async function erasePacks(
  env: Env,
  db: Database,
  workspaceId: string,
  account: ErasedAccount,
): Promise<boolean> {
  const own = theirs(db, workspaceId, account, observationPacks);
  const packs = await db.select().from(observationPacks).where(own).limit(itemsPerStep);
  if (packs.length === 0) return true;

  // A pack is named for one of its observations.
  const ids = packs.flatMap(briefsIn).map(({ id }) => id);
  await env.BLOBS.delete(packs.map(packKey));
  await db.batch([
    db.delete(observationMarks).where(among(observationMarks.observationId, ids)),
    db.delete(observationPacks).where(among(observationPacks.id, ids)),
  ]);
  return packs.length < itemsPerStep;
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

/** Removes some of the account's items and mentions, and says whether that was all. */
async function eraseRowsStep(
  env: Env,
  db: Database,
  workspaceId: string,
  account: ErasedAccount,
): Promise<{ removed: number; finished: boolean }> {
  const { accountId, logins = [] } = account;
  const work = workOf(db, account);
  const inRole = (path: string): SQL => sql`${items.state} ->> ${path} = ${accountId}`;
  const own = or(
    and(sql`${items.kind} <> 'pull_request_review'`, inRole("$.record.author.id")),
    inRole("$.record.review.reviewer.id"),
  );

  await eraseDisputes(db, workspaceId, account);
  const authored = await findItems(db, workspaceId, and(work, own));
  const removed = authored.slice(0, removedPerStep);
  await deleteCheckouts(env, db, workspaceId, removed);
  await removeItems(env, db, removed, "erasure");
  if (removed.length < authored.length) return { removed: removed.length, finished: false };

  const naming = await findItems(db, workspaceId, and(work, names(items.state, accountId)));
  for (const item of naming)
    await commandsOf<WorkCommands>(env, item)("forgetAccount", { accountId });

  if (naming.length === itemsPerStep) return { removed: removed.length, finished: false };

  await eraseMentions(db, workspaceId, account);
  await eraseFromScopes(db, workspaceId, logins);
  return { removed: removed.length, finished: await erasePacks(env, db, workspaceId, account) };
}

/** One bounded step of erasing a forge account. `left` is null once it has finished. */
export async function eraseAccountStep(
  env: Env,
  db: Database,
  workspaceId: string,
  account: ErasedAccount,
): Promise<{ removed: number; left: ErasedAccount | null }> {
  const { removed, finished } = account.afterBlob
    ? { removed: 0, finished: true }
    : await eraseRowsStep(env, db, workspaceId, account);
  if (!finished) return { removed, left: account };

  const afterBlob = await sweepSources(env, db, workspaceId, {
    names: [`"id":${JSON.stringify(account.accountId)}`, ...(account.logins ?? [])],
    afterBlob: account.afterBlob,
  });
  return { removed, left: afterBlob ? { ...account, afterBlob } : null };
}
