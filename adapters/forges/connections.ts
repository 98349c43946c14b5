import { and, eq, inArray, isNull, type SQL } from "drizzle-orm";
import type { ForgeAccess } from "../../core/forges/access.ts";
import { type ForgeFailure, forgeFailure, isForgeFailure } from "../../core/forges/failure.ts";
import type { Forge } from "../../core/forges/forge.ts";
import type { ForgeHost, RepositorySetup } from "../../core/forges/setup.ts";
import type { WebhookReader } from "../../core/forges/webhooks.ts";
import { derivedId } from "../../core/platform/digest.ts";
import type { Env } from "../platform/bindings.ts";
import { type Database, type Reading, read, reading, type Stores } from "../platform/database.ts";
import { decrypt } from "../platform/encryption.ts";
import { logFailure } from "../platform/log.ts";
import { notify } from "../platform/objects.ts";
import { type Connection, connections, type Project, projects } from "../workspaces/tables.ts";
import type { ClientOptions } from "./http/client.ts";
import { openForge, openHost, webhookReader } from "./open.ts";

async function accessOf(env: Env, connection: Connection): Promise<ForgeAccess> {
  const { forge, apiUrl, appId, encryptedAppKey, encryptedToken } = connection;
  if (appId && encryptedAppKey) {
    return { forge, apiUrl, app: { id: appId, privateKey: await decrypt(env, encryptedAppKey) } };
  }
  return { forge, apiUrl, token: encryptedToken && (await decrypt(env, encryptedToken)) };
}

/** Stores what was learnt with these credentials, unless they have been replaced meanwhile. */
async function learn(
  db: Database,
  { id, encryptedToken }: Connection,
  facts: Partial<Connection>,
): Promise<void> {
  const column = connections.encryptedToken;
  const same = encryptedToken === null ? isNull(column) : eq(column, encryptedToken);
  await db
    .update(connections)
    .set(facts)
    .where(and(eq(connections.id, id), same))
    .catch((error: unknown) => logFailure("connection.not_updated", error, { connectionId: id }));
}

/** At most once a day for one credential, however many calls find it out. */
async function tellBroken(env: Env, connection: Connection): Promise<void> {
  const { id, workspaceId, apiUrl, encryptedToken } = connection;
  await notify(env, workspaceId, {
    kind: "credential_broken",
    key: derivedId(id, encryptedToken, new Date().toISOString().slice(0, 10)),
    projectId: null,
    title: `${new URL(apiUrl).host} rejects a connection's credential`,
    detail: "Its projects cannot be read or posted to until the credential is replaced.",
    subjectId: id,
  }).catch((error: unknown) => logFailure("connection.not_told", error, { connectionId: id }));
}

function watching(env: Env, db: Database, connection: Connection): ClientOptions {
  let broken = connection.brokenAt !== null;
  return {
    async onCredentials(accepted) {
      if (broken !== accepted) return;
      broken = !accepted;
      await learn(db, connection, { brokenAt: broken ? Date.now() : null });
      if (broken) await tellBroken(env, connection);
    },
  };
}

function storedSelf(db: Database, connection: Connection, ask: Forge["self"]): Forge["self"] {
  const { accountId: id, accountLogin: login } = connection;
  let known = id !== null && login !== null ? { id, login, bot: connection.appId !== null } : null;
  return async () => {
    if (known) return known;

    const account = await ask();
    if (isForgeFailure(account)) return account;
    await learn(db, connection, { accountId: account.id, accountLogin: account.login });
    known = account;
    return account;
  };
}

export async function hostFor(env: Env, db: Database, connection: Connection): Promise<ForgeHost> {
  const host = openHost(await accessOf(env, connection), watching(env, db, connection));
  return { ...host, self: storedSelf(db, connection, host.self) };
}

type Binding = Pick<Project, "repository"> &
  Partial<Pick<Project, "repositoryId" | "installationId">>;

/** A repository as the server may use it: without the calls that open or merge pull requests. */
export async function repositoryOn(
  env: Env,
  db: Database,
  connection: Connection,
  { repository: path, repositoryId: id = null, installationId }: Binding,
  requestMs?: number,
): Promise<Forge & RepositorySetup> {
  const name = { id, path, installationId };
  const opened = openForge(await accessOf(env, connection), name, {
    ...watching(env, db, connection),
    requestMs,
  });
  const { createPullRequest: _create, mergePullRequest: _merge, ...forge } = opened;
  return { ...forge, self: storedSelf(db, connection, forge.self) };
}

/** Each is missing if the project is gone, or is not connected. */
export interface Connected {
  project?: Project;
  connection?: Connection;
}

export const notConnected = forgeFailure("unsupported", "The project is not connected to a forge.");

export function connectedReading(db: Database, projectId: string | SQL): Reading<Connected> {
  const which = eq(projects.id, projectId);
  const connectionId = db.select({ id: projects.connectionId }).from(projects).where(which);
  return reading(
    [
      db.select().from(projects).where(which),
      db.select().from(connections).where(inArray(connections.id, connectionId)),
    ],
    ([[project], [connection]]) => ({ project, connection }),
  );
}

export async function forgeOf(
  { env, db }: Stores,
  { project, connection }: Connected,
): Promise<Forge | ForgeFailure> {
  return project && connection ? repositoryOn(env, db, connection, project) : notConnected;
}

/** The forge of a project, given by its row or its id. Its credentials are read anew each time. */
export async function forgeFor(
  env: Env,
  db: Database,
  project: Project | string,
): Promise<Forge | ForgeFailure> {
  const id = typeof project === "string" ? project : project.id;
  return forgeOf({ env, db }, await read(db, connectedReading(db, id)));
}

export async function readerFor(env: Env, connection: Connection): Promise<WebhookReader> {
  const { forge, accountId, appId, encryptedWebhookSecret } = connection;
  return webhookReader(forge, await decrypt(env, encryptedWebhookSecret), { accountId, appId });
}
