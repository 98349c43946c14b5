import type { ForgeAccess, ForgeName, RepositoryName } from "../../core/forges/access.ts";
import type { AuthoringForge } from "../../core/forges/forge.ts";
import type { ForgeHost, RepositorySetup } from "../../core/forges/setup.ts";
import type { WebhookReader } from "../../core/forges/webhooks.ts";
import type { ForgeAdapter } from "./adapter.ts";
import { gitea } from "./gitea/index.ts";
import { github } from "./github/index.ts";
import { gitlab } from "./gitlab/index.ts";
import type { ClientOptions } from "./http/client.ts";
import { answering } from "./http/errors.ts";
import type { OwnIdentity } from "./webhooks/reader.ts";

const adapters: Record<ForgeName, ForgeAdapter> = { github, gitlab, gitea };

/** One repository, from plain credentials. It makes no request until it is asked something. */
export function openForge(
  access: ForgeAccess,
  name: RepositoryName,
  options: ClientOptions = {},
): AuthoringForge & RepositorySetup {
  const methods = adapters[access.forge].repository(access, name, options);
  return answering<AuthoringForge & RepositorySetup>(methods);
}

export function openHost(access: ForgeAccess, options: ClientOptions = {}): ForgeHost {
  return answering<ForgeHost>(adapters[access.forge].host(access, options));
}

export function webhookReader(forge: ForgeName, secret: string, own: OwnIdentity): WebhookReader {
  return adapters[forge].webhooks(secret, own);
}
