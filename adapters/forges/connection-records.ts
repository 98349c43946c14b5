import { and, eq, isNull } from "drizzle-orm";
import { type ForgeAccess, tokenDigestOf } from "../../core/forges/access.ts";
import type { Page, PageQuery } from "../../core/platform/api/shapes.ts";
import type { Env } from "../platform/bindings.ts";
import { type Database, readPage, type Statement } from "../platform/database.ts";
import { encrypt } from "../platform/encryption.ts";
import { members, type Workspace, workspaces } from "../platform/tables.ts";
import { type Connection, connections, forgeAccounts } from "../workspaces/tables.ts";

type Credential = Omit<
  Connection,
  | "id"
  | "workspaceId"
  | "forge"
  | "apiUrl"
  | "encryptedWebhookSecret"
  | "secretReplacedAt"
  | "createdAt"
>;

/** A token or an app as it is stored, with all that was learnt through the last one forgotten. */
export async function storedCredential(
  env: Env,
  { token, app }: Pick<ForgeAccess, "token" | "app">,
): Promise<Credential> {
  return {
    encryptedToken: token ? await encrypt(env, token) : null,
    tokenDigest: token ? tokenDigestOf(token) : null,
    appId: app?.id ?? null,
    encryptedAppKey: app ? await encrypt(env, app.privateKey) : null,
    accountId: null,
    accountLogin: null,
    brokenAt: null,
  };
}

export async function newConnection(
  env: Env,
  place: Pick<Connection, "id" | "workspaceId" | "createdAt">,
  access: ForgeAccess,
  webhookSecret: string,
): Promise<Connection> {
  const { forge, apiUrl } = access;
  const encryptedWebhookSecret = await encrypt(env, webhookSecret);
  return {
    ...place,
    forge,
    apiUrl,
    encryptedWebhookSecret,
    secretReplacedAt: null,
    ...(await storedCredential(env, access)),
  };
}

export function findConnection(
  db: Database,
  workspaceId: string,
  id: string,
): Promise<Connection | undefined> {
  const where = and(eq(connections.id, id), eq(connections.workspaceId, workspaceId));
  return db.select().from(connections).where(where).get();
}

/** By its id alone, as a webhook names it, unless its workspace has been deleted. */
export function findLiveConnection(
  db: Database,
  id: string,
): Promise<{ connections: Connection; workspaces: Workspace } | undefined> {
  return db
    .select()
    .from(connections)
    .innerJoin(workspaces, eq(workspaces.id, connections.workspaceId))
    .where(and(eq(connections.id, id), isNull(workspaces.deletedAt)))
    .get();
}

export function readConnections(
  db: Database,
  workspaceId: string,
  query: PageQuery,
): Promise<Page<Connection>> {
  const where = eq(connections.workspaceId, workspaceId);
  return readPage(db, connections, { where, by: ["id"], oldestFirst: true }, query);
}

export function changeConnection(
  db: Database,
  id: string,
  changes: Partial<Connection>,
): Statement {
  return db.update(connections).set(changes).where(eq(connections.id, id));
}

export function deleteConnection(db: Database, id: string): Statement {
  return db.delete(connections).where(eq(connections.id, id));
}

/** The workspace that a connection may still be made in: its id is unused, and its maker an admin. */
export async function placeForConnection(
  db: Database,
  { connectionId, memberId }: { connectionId: string; memberId: string },
): Promise<{ workspaceId: string } | undefined> {
  if (await db.$count(connections, eq(connections.id, connectionId))) return undefined;

  return db
    .select({ workspaceId: members.workspaceId })
    .from(members)
    .innerJoin(workspaces, eq(workspaces.id, members.workspaceId))
    .where(and(eq(members.id, memberId), eq(members.role, "admin"), isNull(workspaces.deletedAt)))
    .get();
}

type AccountLink = typeof forgeAccounts.$inferSelect;
type LinkName = Pick<AccountLink, "workspaceId" | "connectionId" | "accountId">;

function isLink({ workspaceId, connectionId, accountId }: LinkName) {
  return and(
    eq(forgeAccounts.workspaceId, workspaceId),
    eq(forgeAccounts.connectionId, connectionId),
    eq(forgeAccounts.accountId, accountId),
  );
}

export function findAccountLink(db: Database, name: LinkName): Promise<AccountLink | undefined> {
  return db.select().from(forgeAccounts).where(isLink(name)).get();
}

export function readAccountLinks(
  db: Database,
  connectionId: string,
  query: PageQuery,
): Promise<Page<AccountLink>> {
  const where = eq(forgeAccounts.connectionId, connectionId);
  return readPage(db, forgeAccounts, { where, by: ["accountId"] }, query);
}

export function deleteAccountLink(db: Database, name: LinkName): Statement {
  return db.delete(forgeAccounts).where(isLink(name));
}
