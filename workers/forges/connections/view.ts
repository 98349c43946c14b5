import { and, eq } from "drizzle-orm";
import * as z from "zod";
import { forgeNames } from "../../../adapters/forges/services/index.ts";
import type { Env } from "../../../adapters/platform/bindings.ts";
import { encrypt } from "../../../adapters/platform/encryption.ts";
import { type Connection, connections } from "../../../adapters/workspaces/tables.ts";
import { type ForgeAccess, tokenDigestOf } from "../../../core/forges/access.ts";
import { notFound, type Refusal } from "../../../core/platform/api/refusal.ts";
import { iso, timestamp } from "../../../core/platform/api/shapes.ts";
import type { Scope } from "../../platform/operation.ts";

export const forgeName = z.enum(forgeNames);

export const connectionView = z
  .object({
    id: z.string(),
    forge: forgeName,
    apiUrl: z.string(),
    webhookUrl: z.string(),
    credential: z.enum(["app", "token", "none"]),
    tokenDigest: z.string().nullable().describe("The first 12 hex digits of the token's SHA-256"),
    account: z.string().nullable().describe("The login that Assay acts as, once it is known"),
    brokenAt: timestamp.nullable().describe("Since when the forge has rejected the credential"),
    createdAt: timestamp,
  })
  .meta({ id: "Connection" });
export type ConnectionView = z.infer<typeof connectionView>;

export function webhookUrlOf(origin: string, connectionId: string): string {
  return `${origin}/webhooks/${connectionId}`;
}

function credentialOf(connection: Connection): ConnectionView["credential"] {
  if (connection.appId) return "app";
  return connection.encryptedToken ? "token" : "none";
}

export function viewConnection(origin: string, connection: Connection): ConnectionView {
  const { id, forge, apiUrl } = connection;
  return {
    id,
    forge,
    apiUrl,
    webhookUrl: webhookUrlOf(origin, id),
    credential: credentialOf(connection),
    tokenDigest: connection.tokenDigest,
    account: connection.accountLogin,
    brokenAt: iso(connection.brokenAt),
    createdAt: iso(connection.createdAt),
  };
}

export async function reachConnection(
  { db, workspace }: Scope,
  id: string,
): Promise<Connection | Refusal> {
  const where = and(eq(connections.id, id), eq(connections.workspaceId, workspace.id));
  return (await db.select().from(connections).where(where).get()) ?? notFound("connection", id);
}

type Credential = Omit<
  Connection,
  "id" | "workspaceId" | "forge" | "apiUrl" | "encryptedWebhookSecret" | "createdAt"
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
    ...(await storedCredential(env, access)),
  };
}
