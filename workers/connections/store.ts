import type { Env } from "../../adapters/platform/bindings.ts";
import { encrypt } from "../../adapters/platform/encryption.ts";
import type { Connection } from "../../adapters/records/connections/tables.ts";
import { type ForgeAccess, tokenDigestOf } from "../../core/forges/access.ts";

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
