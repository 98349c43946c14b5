import type { ForgeAccess, ForgeName, RepositoryName } from "../../core/forges/access.ts";
import type { AuthoringForge, WorkName } from "../../core/forges/forge.ts";
import type { WorkRecord } from "../../core/forges/record.ts";
import type { ForgeHost, RepositorySetup } from "../../core/forges/setup.ts";
import { accountToVouchFor } from "../../core/forges/trust.ts";
import type { WebhookReader } from "../../core/forges/webhooks.ts";
import type { ForgeAdapter } from "./adapter.ts";
import { gitea } from "./gitea/index.ts";
import { pkcs8Of } from "./github/app.ts";
import { github } from "./github/index.ts";
import { gitlab } from "./gitlab/index.ts";
import type { ClientOptions } from "./http/client.ts";
import { answering, failedAs } from "./http/errors.ts";
import type { OwnIdentity } from "./webhooks/reader.ts";

const adapters: Record<ForgeName, ForgeAdapter> = { github, gitlab, gitea };

/** One repository, from plain credentials. It makes no request until it is asked something. */
export function openForge(
  access: ForgeAccess,
  name: RepositoryName,
  options: ClientOptions = {},
): AuthoringForge & RepositorySetup {
  const methods = adapters[access.forge].repository(access, name, options);
  async function work(asked: WorkName): Promise<WorkRecord> {
    const record = await methods.work(asked);
    const account = accountToVouchFor(record);
    if (!account) return record;
    const trusted = await methods.canWrite(account).catch((error: unknown) => {
      if (failedAs(error, "forbidden")) return false;
      throw error;
    });
    return { ...record, trusted };
  }
  return answering<AuthoringForge & RepositorySetup>({ ...methods, work });
}

export function openHost(access: ForgeAccess, options: ClientOptions = {}): ForgeHost {
  return answering<ForgeHost>(adapters[access.forge].host(access, options));
}

export function webhookReader(forge: ForgeName, secret: string, own: OwnIdentity): WebhookReader {
  return adapters[forge].webhooks(secret, own);
}

/** Why these credentials cannot work on this forge, if that is plain without asking it. */
export function faultIn({ forge, token, app }: Omit<ForgeAccess, "apiUrl">): string | null {
  if (!app) return null;
  if (forge !== "github") return "app: only GitHub has apps. Give a token.";
  if (token) return "token: give a token or an app, and not both.";
  return pkcs8Of(app.privateKey) ? null : "app.privateKey: give the whole .pem file from GitHub.";
}
