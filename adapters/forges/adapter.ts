import type { ForgeAccess, RepositoryName } from "../../core/forges/access.ts";
import type { AuthoringForge } from "../../core/forges/forge.ts";
import type { ForgeHost, RepositorySetup } from "../../core/forges/setup.ts";
import type { WebhookReader } from "../../core/forges/webhooks.ts";
import type { ClientOptions } from "./http/client.ts";
import type { Throwing } from "./http/errors.ts";
import type { OwnIdentity } from "./webhooks/reader.ts";

/** What one folder of `adapters/forges/` provides. */
export interface ForgeAdapter {
  host(access: ForgeAccess, options: ClientOptions): Throwing<ForgeHost>;
  repository(
    access: ForgeAccess,
    name: RepositoryName,
    options: ClientOptions,
  ): Throwing<AuthoringForge & RepositorySetup>;
  webhooks(secret: string, own: OwnIdentity): WebhookReader;
}

/** Some of a forge's methods, as one file of an adapter writes them. */
export type Part<Names extends keyof AuthoringForge> = Throwing<Pick<AuthoringForge, Names>>;
