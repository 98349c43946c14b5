import { and, eq, gt, isNull, lt, or, type SQL, sql } from "drizzle-orm";
import { operatorPersonId, type SeatHolder } from "../../core/platform/access.ts";
import { consoleLimits } from "../../core/platform/limits.ts";
import { minuteMs } from "../../core/platform/time.ts";
import { type Database, type Statement, someRows } from "../platform/database.ts";
import { type Member, members, type Workspace, workspaces } from "../platform/tables.ts";
import {
  connections,
  forgeAccounts,
  type Passkey,
  passkeys,
  sessions,
  signInLinks,
} from "./tables.ts";

type Held = typeof passkeys | typeof sessions | typeof signInLinks;
type NamedWorkspace = Pick<Workspace, "slug" | "name">;

const prunedAtOnce = 500;

function heldBy(table: Held, { memberId, adminTokenHash }: SeatHolder): SQL | undefined {
  if (memberId !== null) return eq(table.memberId, memberId);
  return and(isNull(table.memberId), sql`${table.adminTokenHash} = ${adminTokenHash}`);
}

interface OpenSession {
  session: typeof sessions.$inferSelect;
  member: Member | null;
  workspace: Workspace | null;
}

/** The operator's session names no member, and is given the operator's in the workspace `slug`. */
export function findSessions(
  db: Database,
  hash: string,
  now: number,
  slug = "",
): Promise<OpenSession[]> {
  const operatorThere = db
    .select({ id: members.id })
    .from(workspaces)
    .innerJoin(members, eq(members.workspaceId, workspaces.id))
    .where(
      and(
        eq(workspaces.slug, slug),
        isNull(workspaces.deletedAt),
        eq(members.personId, operatorPersonId),
      ),
    );
  return db
    .select({ session: sessions, member: members, workspace: workspaces })
    .from(sessions)
    .leftJoin(members, eq(members.id, sql`coalesce(${sessions.memberId}, ${operatorThere})`))
    .leftJoin(workspaces, eq(workspaces.id, members.workspaceId))
    .where(and(eq(sessions.hash, hash), gt(sessions.expiresAt, now), isNull(workspaces.deletedAt)));
}

export function endSession(db: Database, hash: string, now: number): Statement {
  return db.update(sessions).set({ expiresAt: now }).where(eq(sessions.hash, hash));
}

export interface OpenLink {
  link: typeof signInLinks.$inferSelect;
  memberName: string | null;
  workspace: NamedWorkspace | null;
}

export function findSignInLink(
  db: Database,
  hash: string,
  now: number,
): Promise<OpenLink | undefined> {
  const unspent = and(eq(signInLinks.hash, hash), gt(signInLinks.expiresAt, now));
  return db
    .select({
      link: signInLinks,
      memberName: members.name,
      workspace: { slug: workspaces.slug, name: workspaces.name },
    })
    .from(signInLinks)
    .leftJoin(members, eq(members.id, signInLinks.memberId))
    .leftJoin(workspaces, eq(workspaces.id, signInLinks.workspaceId))
    .where(and(unspent, isNull(workspaces.deletedAt)))
    .get();
}

export async function hasUnusedLink(db: Database, memberId: string, now: number): Promise<boolean> {
  const unused = and(eq(signInLinks.memberId, memberId), gt(signInLinks.expiresAt, now));
  return (await db.$count(signInLinks, unused)) > 0;
}

export function spendSignInLink(db: Database, hash: string): Statement {
  return db.delete(signInLinks).where(eq(signInLinks.hash, hash));
}

export function forgetSignIns(
  db: Database,
  memberId: string,
  tables: Held[] = [sessions, signInLinks, passkeys],
): Statement[] {
  return tables.map((table) => db.delete(table).where(eq(table.memberId, memberId)));
}

export async function pruneSignIns(db: Database, now: number): Promise<void> {
  const pastReplay = now - consoleLimits.ceremonyMinutes * minuteMs;
  for (const table of [sessions, signInLinks]) {
    const ended = lt(table.expiresAt, pastReplay);
    await db.delete(table).where(someRows(db, table.hash, ended, prunedAtOnce));
  }
}

export function findPasskey(db: Database, id: string): Promise<Passkey | undefined> {
  return db.select().from(passkeys).where(eq(passkeys.id, id)).get();
}

export function passkeysHeldBy(db: Database, holders: SeatHolder[]): Promise<Passkey[]> {
  return db
    .select()
    .from(passkeys)
    .where(or(...holders.map((holder) => heldBy(passkeys, holder))));
}

function ownPasskey(holder: SeatHolder, id: string): SQL | undefined {
  return and(eq(passkeys.id, id), heldBy(passkeys, holder));
}

export async function holdsPasskey(db: Database, holder: SeatHolder, id: string): Promise<boolean> {
  return (await db.$count(passkeys, ownPasskey(holder, id))) > 0;
}

export function deletePasskey(db: Database, holder: SeatHolder, id: string): Statement {
  return db.delete(passkeys).where(ownPasskey(holder, id));
}

export async function notePasskeyUse(
  db: Database,
  id: string,
  use: Pick<Passkey, "counter" | "usedAt">,
): Promise<void> {
  await db.update(passkeys).set(use).where(eq(passkeys.id, id));
}

/** The members, in any workspace, that an account at that forge is linked to. */
export function seatsOfAccount(
  db: Database,
  apiUrl: string,
  accountId: string,
): Promise<{ workspaceId: string; memberId: string }[]> {
  return db
    .selectDistinct({ workspaceId: forgeAccounts.workspaceId, memberId: forgeAccounts.memberId })
    .from(forgeAccounts)
    .innerJoin(connections, eq(connections.id, forgeAccounts.connectionId))
    .where(and(eq(forgeAccounts.accountId, accountId), eq(connections.apiUrl, apiUrl)));
}

export function connectionsTo(
  db: Database,
  workspaceId: string,
  apiUrl: string,
): Promise<{ id: string }[]> {
  const where = and(eq(connections.workspaceId, workspaceId), eq(connections.apiUrl, apiUrl));
  return db.select({ id: connections.id }).from(connections).where(where);
}

export function storeProvedAccount(
  db: Database,
  account: typeof forgeAccounts.$inferSelect,
): Statement {
  const { login, memberId } = account;
  const target = [forgeAccounts.connectionId, forgeAccounts.accountId];
  return db
    .insert(forgeAccounts)
    .values(account)
    .onConflictDoUpdate({ target, set: { login, memberId } });
}

export async function linkedLogins(db: Database, memberId: string): Promise<string[]> {
  const linked = await db.select().from(forgeAccounts).where(eq(forgeAccounts.memberId, memberId));
  return [...new Set(linked.map(({ login }) => login))];
}
